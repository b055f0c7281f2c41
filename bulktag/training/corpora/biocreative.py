"""The two BioCreative corpora: a folder with a file of sentences, and files of `sentence|first last|text` lines.

GENETAG's numbers count tokens, and those of BioCreative II count characters other than white space.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from bulktag.core.errors import InputError
from bulktag.readers.textfile import numbered_lines
from bulktag.training.corpora.documents import Annotation, Document, Problems, Span, from_tokens, squeezed

_MENTION_LINE = re.compile(r"\s*([^|\s]+)\s*\|\s*(\d{1,9})\s+(\d{1,9})\s*(?:\|(.*))?")


def read_folder(folder: Path) -> list[Document]:
    files = {path.name.lower().removesuffix(".gz"): path for path in folder.iterdir() if not path.name.startswith(".")}
    raw = [path for name, path in files.items() if name.endswith(".in")]
    if {"tagged_gene_corpus", "gold.format"} <= files.keys():
        documents = _read_sentences(files["tagged_gene_corpus"], _tagged_sentence)
        genes, alternatives = files["gold.format"], files.get("correct.data")
    elif len(raw) == 1 and "gene.eval" in files:
        documents = _read_sentences(raw[0], Document)
        genes, alternatives = files["gene.eval"], files.get("altgene.eval")
    else:
        raise InputError(
            f"{folder}: not a corpus. Give a folder with TAGGED_GENE_CORPUS and Gold.format (GENETAG), one with a .in "
            "file and GENE.eval (BioCreative II), or a PubTator or CoNLL file."
        )
    for index, span in read_mentions(genes, documents):
        documents[index].genes.append(Annotation(*span))
    for index, span in read_mentions(alternatives, documents) if alternatives else ():
        documents[index].alternatives.append(span)
    return documents


def _read_sentences(path: Path, parse: Callable[[str, str], Document | None]) -> list[Document]:
    documents: dict[str, Document] = {}
    with Problems(path) as problems:
        for number, line in numbered_lines(path):
            if not (parts := line.strip().split(maxsplit=1)):
                continue
            if len(parts) == 1 or (document := parse(*parts)) is None:
                problems.report(number, "not an ID followed by a sentence; line skipped")
            elif documents.setdefault(document.id, document) is not document:
                problems.report(number, f"a second sentence with the ID {document.id}; line skipped")
    return list(documents.values())


def _tagged_sentence(identifier: str, sentence: str) -> Document | None:
    words, _, tags = zip(*(token.rpartition("/") for token in sentence.split()), strict=True)
    return from_tokens(identifier, list(words), list(tags)) if all(words) else None


def read_mentions(path: Path, documents: list[Document]) -> list[tuple[int, Span]]:
    """Each mention's document, by its index, and span. As in BioCreative's scorer, the numbers decide, not the text."""
    indices = {document.id: index for index, document in enumerate(documents)}
    mentions = []
    with Problems(path) as problems:
        for number, line in numbered_lines(path):
            if not line.strip():
                continue
            if not (found := _MENTION_LINE.fullmatch(line)):
                problems.report(number, 'not of the form "sentence|first last|text"; line skipped')
            elif found[1] not in indices:
                problems.report(number, f"the corpus has no sentence {found[1]}; line skipped")
            elif not (span := _span(document := documents[indices[found[1]]], int(found[2]), int(found[3]))):
                problems.report(number, "the offsets lie outside the sentence; line skipped")
            else:
                marked = document.text[slice(*span)]
                if found[4] and squeezed(found[4]) != squeezed(marked):
                    problems.report(number, f'the offsets give "{marked}", not "{found[4]}"; offsets used')
                mentions.append((indices[found[1]], span))
    if problems.count and not mentions:
        raise InputError(
            f'{path}: no line is "sentence|first last|text" for a sentence of this corpus. Check the file.'
        )
    return mentions


def _span(document: Document, first: int, last: int) -> Span | None:
    units = document.tokens or _characters(document.text)
    return (units[first][0], units[last][1]) if first <= last < len(units) else None


@lru_cache(maxsize=1)  # a sentence's mentions stand together
def _characters(text: str) -> list[Span]:
    return [found.span() for found in re.finditer(r"\S", text)]
