"""Scoring predicted mentions against a corpus: documents and predictions in, counts out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bulktag.training.corpora import Annotation, Document, Span

# For each document, its mentions: bare spans, or annotations with gene IDs.
Predictions = Sequence[Iterable[Annotation | Span]]

_TOKEN = re.compile(r"[^\W_]+|\S")
_SENTENCE_GAP = re.compile(r"(?<=[.?!]) (?=[A-Z])")
_CONTEXT = 2000  # characters to each side of a mistake, at most


@dataclass(frozen=True)
class Counts:
    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def precision(self) -> float:
        return share(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return share(self.tp, self.tp + self.fn)

    @property
    def f(self) -> float:
        return share(2 * self.tp, 2 * self.tp + self.fp + self.fn)


@dataclass(frozen=True)
class Scores:
    official: Counts  # BioCreative's rule, which accepts the alternatives
    strict: Counts
    gene_ids: Counts | None  # None if the corpus has no IDs
    token_accuracy: float
    others: int  # spans marked as something other than a gene
    others_equal: int  # those that a prediction equals
    others_overlapping: int  # those that a prediction equals or overlaps


class Mistake(NamedTuple):
    kind: Literal["missed", "spurious", "boundary"]
    document: Document
    gold: Span | None
    predicted: Span | None

    @property
    def sentence(self) -> str:
        """The text around the mistake, which stands in double brackets."""
        text = self.document.text
        start, end = self.predicted or self.gold or (0, 0)
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        if self.document.title_end is not None:
            before, after = _SENTENCE_GAP.split(before + text[start])[-1][:-1], _SENTENCE_GAP.split(after)[0]
        return f"{before}[[{text[start:end]}]]{after}"


class _SpanIndex:
    """A full text has thousands of spans, which are too many to compare in pairs."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans)
        self._longest = max((end - start for start, end in self._spans), default=0)

    def overlapping(self, span: Span) -> list[Span]:
        first, stop = (bisect_left(self._spans, (start, 0)) for start in (span[0] - self._longest, span[1]))
        return [other for other in self._spans[first:stop] if overlap(span, other)]


def share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def score(documents: Sequence[Document], predictions: Predictions) -> Scores:
    """A span predicted twice, as one that names two genes is, counts once."""
    official = strict = gene_ids = Counts()
    right_tokens = tokens = others = equal = overlapping = 0
    for document, mentions in zip(documents, predictions, strict=True):
        annotations = [Annotation(*mention) for mention in mentions]
        gold, predicted = _spans(document.genes), _spans(annotations)
        missed, spurious = _unmatched(document, predicted)
        official += Counts(len(gold) - len(missed), len(spurious), len(missed))
        strict += _compare(gold, predicted)
        gene_ids += _compare(_gene_ids(document.genes), _gene_ids(annotations))

        spans = document.tokens or [found.span() for found in _TOKEN.finditer(document.text)]
        tokens += len(spans)
        right_tokens += sum(a == b for a, b in zip(_labels(spans, gold), _labels(spans, predicted), strict=True))

        marked = set(document.others)
        others += len(marked)
        equal += len(marked & predicted)
        overlapping += sum(map(bool, map(_SpanIndex(predicted).overlapping, marked)))
    linked = gene_ids if gene_ids.tp + gene_ids.fn else None
    return Scores(official, strict, linked, share(right_tokens, tokens), others, equal, overlapping)


def mistakes(documents: Sequence[Document], predictions: Predictions) -> Iterator[Mistake]:
    """What BioCreative's rule counts against the predictions. A wrong span that overlaps a gene is a `boundary`."""
    for document, mentions in zip(documents, predictions, strict=True):
        missed, spurious = _unmatched(document, _spans(mentions))
        gold = _SpanIndex(_spans(document.genes))
        found = []
        for span in spurious:
            touched = gold.overlapping(span)
            genes = [gene for gene in touched if gene in missed] or touched[:1]
            found += [Mistake("boundary", document, gene, span) for gene in genes]
            found += [] if genes else [Mistake("spurious", document, None, span)]
        found += [Mistake("missed", document, gene, None) for gene in missed - {mistake.gold for mistake in found}]
        yield from sorted(found, key=lambda mistake: (mistake.gold or mistake.predicted, mistake.predicted))


def accepted_spans(document: Document, gene: Span) -> list[Span]:
    """A gold span, and the alternatives that may stand for it."""
    return [gene, *(span for span in document.alternatives if overlap(span, gene))]


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _spans(mentions: Iterable[Annotation | Span]) -> set[Span]:
    return {(mention[0], mention[1]) for mention in mentions}


def _unmatched(document: Document, predicted: set[Span]) -> tuple[set[Span], set[Span]]:
    """The false negatives and the false positives."""
    gold = _spans(document.genes)
    missed = {gene for gene in gold if predicted.isdisjoint(accepted_spans(document, gene))}
    return missed, predicted - gold - set(document.alternatives)


def _compare(gold: Set[object], predicted: Set[object]) -> Counts:
    return Counts(len(gold & predicted), len(predicted - gold), len(gold - predicted))


def _gene_ids(annotations: Iterable[Annotation]) -> set[int]:
    return {gene_id for annotation in annotations if not annotation.is_family for gene_id in annotation.gene_ids}


def _labels(tokens: list[Span], spans: set[Span]) -> list[str]:
    labels = ["O"] * len(tokens)
    for start, end in sorted(spans):
        first = bisect_right(tokens, start, key=lambda token: token[1])
        for index in range(first, bisect_left(tokens, end, key=lambda token: token[0])):
            labels[index] = "I" if index > first else "B"
    return labels
