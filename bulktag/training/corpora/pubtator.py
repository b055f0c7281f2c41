"""PubTator: `ID|t|title`, `ID|a|abstract`, then a tab-separated line for each mention or relation."""

import re
from dataclasses import replace
from pathlib import Path

from bulktag.readers.textfile import numbered_lines
from bulktag.training.corpora.documents import Document, Problems, Span

TEXT_LINE = re.compile(r"\ufeff?([^|\t]+)\|([ta])\|(.*)")
MENTION_LINE = re.compile(r"([^\t]+)\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]+)\t?([^\t]*).*")
_RELATION_LINE = re.compile(r"[^\t]+\t[A-Za-z][^\t]*\t[^\t]+\t.+")
_DRIFT = 20  # offsets counted in bytes, or on another copy of the text, are a few characters off
_SPECIES = re.compile(r"\([^()]*\)")
_GENE_ID = re.compile(r"(?:(?:NCBI_?Gene|GeneID|Gene):)?(\d{1,18})", re.IGNORECASE)


def read_pubtator(path: Path, known: list[Document] | None = None) -> list[Document]:
    """Read a file. Its mentions may refer to the texts of `known` documents without repeating them."""
    documents = {document.id: Document(document.id, document.text) for document in known or ()}
    titled: set[str] = set()
    awaited: set[str] = set()  # those whose abstract has yet to come
    repeated = None
    with Problems(path) as problems:
        for number, line in numbered_lines(path):
            if found := TEXT_LINE.fullmatch(line):
                identifier, part, text = found.groups()
                if part == "t":
                    repeated = identifier if identifier in titled else None
                    titled.add(identifier)
                if repeated == identifier:
                    if part == "t":
                        problems.report(number, f"a second document with the ID {identifier}; document skipped")
                elif part == "t":
                    documents[identifier] = Document(identifier, f"{text} ", title_end=len(text))
                    awaited.add(identifier)
                elif identifier in awaited:
                    awaited.remove(identifier)
                    documents[identifier] = replace(documents[identifier], text=documents[identifier].text + text)
                else:
                    problems.report(number, "an abstract without a title line of its own; line skipped")
            elif found := MENTION_LINE.fullmatch(line):
                if found[1] != repeated and (problem := _add_mention(documents.get(found[1]), found)):
                    problems.report(number, problem)
            elif line.strip() and not _RELATION_LINE.fullmatch(line):
                problems.report(number, "not a title, an abstract, a mention or a relation; line skipped")
    return list(documents.values())


def _add_mention(document: Document | None, line: re.Match[str]) -> str | None:
    """Returns what is wrong with the line, if anything."""
    if document is None:
        return f"no title line has the ID {line[1]}; line skipped"
    span, problem = _locate(document.text, int(line[2]), int(line[3]), line[4])
    if span:
        document.mark(span, line[5], _gene_ids(line[6]))
    return problem


def _locate(text: str, start: int, end: int, mention: str) -> tuple[Span | None, str | None]:
    marked = text[start:end]
    inside = start < end <= len(text)
    if inside and marked.lower() == mention.lower():
        return (start, end), None
    problem = f'the offsets give "{marked}", not "{mention}"'
    nearby = [at for at in range(max(start - _DRIFT, 0), start + _DRIFT + 1) if text.startswith(mention, at)]
    if mention and nearby:
        moved = min(nearby, key=lambda at: abs(at - start))
        return (moved, moved + len(mention)), f"{problem}; moved to {moved}"
    # Tools that write ASCII respell a mention's Greek letters and signs.
    if inside and (not (marked + mention).isascii() or re.findall(r"\w+", marked) == re.findall(r"\w+", mention)):
        return (start, end), f"{problem}; offsets used"
    return None, f"{problem}; line skipped"


def _gene_ids(cell: str) -> tuple[int, ...]:
    found = (_GENE_ID.fullmatch(part.strip()) for part in re.split("[,;|]", _SPECIES.sub("", cell)))
    return tuple(dict.fromkeys(int(match[1]) for match in found if match))
