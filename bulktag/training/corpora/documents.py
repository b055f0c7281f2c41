"""What every corpus is read into."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bulktag.readers.textfile import abridged

Span = tuple[int, int]  # in code points, end excluded

_REPORTED = 20
_GENE_TYPES = {"gene", "geneorgeneproduct", "geneproduct", "geneprotein", "ggp", "newgene", "protein", "dna", "rna"}
_FAMILY_TYPES = {"familyname", "genefamily", "proteinfamily"}

log = logging.getLogger(__name__)


class Annotation(NamedTuple):
    """A gene mention, marked by an annotator or predicted by a tagger."""

    start: int
    end: int
    is_family: bool = False
    gene_ids: tuple[int, ...] = ()

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    genes: list[Annotation] = field(default_factory=list)
    alternatives: list[Span] = field(default_factory=list)  # accepted in place of the genes they overlap
    others: list[Span] = field(default_factory=list)  # marked, but not genes: diseases, chemicals...
    title_end: int | None = None  # None means that the text is one sentence
    tokens: list[Span] | None = None  # the corpus's own; the text is then these, joined by one space
    pos: list[str] | None = None  # a part-of-speech tag for each token, as published

    def mark(self, span: Span, kind: str, gene_ids: tuple[int, ...] = ()) -> None:
        """Add a span under the corpus's own name for its type."""
        kind = "".join(filter(str.isalpha, kind)).lower()
        if kind in _GENE_TYPES or kind in _FAMILY_TYPES:
            self.genes.append(Annotation(*span, kind in _FAMILY_TYPES, gene_ids))
        else:
            self.others.append(span)


def from_tokens(identifier: str, words: list[str], pos: list[str] | None) -> Document:
    return Document(identifier, " ".join(words), tokens=token_spans(words), pos=pos)


def token_spans(words: Iterable[str]) -> list[Span]:
    """Where the words stand once they are joined by one space."""
    spans, start = [], 0
    for word in words:
        spans.append((start, start + len(word)))
        start += len(word) + 1
    return spans


def squeezed(text: str) -> str:
    return "".join(text.split())


class Problems:
    """Reports the bad lines of one file as they are met, and counts those past the first few."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0

    def __enter__(self) -> "Problems":
        return self

    def __exit__(self, *_: object) -> None:
        if self.count > _REPORTED:
            log.warning("%s: %d more lines have faults.", self.path, self.count - _REPORTED)

    def report(self, line: int, problem: str) -> None:
        self.count += 1
        if self.count <= _REPORTED:
            log.warning("%s, line %d: %s.", self.path, line, abridged(problem))
