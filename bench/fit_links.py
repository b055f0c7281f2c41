"""Fit the weights that rank a name's genes: `python -m bench.fit_links CORPUS...` rewrites the bundled ones.

Each annotated name is a choice among its candidates, and the weights are those of a conditional logit.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

from bulktag.core.arrays import Array, from_list
from bulktag.lexicon.lexicon import Lexicon, load_lexicon
from bulktag.lexicon.linker import WEIGHTS_FILE, Linker, as_matrix
from bulktag.lexicon.linking.candidates import SPECIES_EVIDENCE
from bulktag.lexicon.linking.senses import SENSE_EVIDENCE
from bulktag.lexicon.taxa import HUMAN_TAXON
from bulktag.taggers.catalog import BUNDLED_LEXICON
from bulktag.text.batch import Batch, Spans, cut
from bulktag.text.vocabulary import Vocabulary
from bulktag.training.corpora import Annotation, Document, read_corpus

_RIDGE = 1.0
_STEPS = 30


class Choice(NamedTuple):
    evidence: Array  # a row for each candidate
    right: Array


def marked_spans(documents: Sequence[Document], vocabulary: Vocabulary) -> tuple[Batch, Spans, list[Annotation]]:
    """The annotations that start and end with a token, and overlap no earlier one."""
    titles = np.array([len(document.text[: document.title_end or 0].encode()) for document in documents])
    batch = cut(from_list(document.text for document in documents), vocabulary, titles)
    starts, ends = batch.tokens.start, batch.tokens.end
    marks, bounds = [], [(0, 0)]
    for document, offset in zip(documents, batch.texts.offsets, strict=False):
        for gene in document.genes:
            start, end = (offset + len(document.text[:at].encode()) for at in gene.span)
            first, last = int(np.searchsorted(starts, start)), int(np.searchsorted(ends, end))
            if (starts[first], ends[last]) == (start, end) and first >= bounds[-1][1]:
                marks.append(gene)
                bounds.append((first, last + 1))
    firsts, stops = np.array(bounds[1:], np.int32).T.copy()
    return batch, Spans(firsts, stops, np.ones(len(marks), np.float32)), marks


def choices(documents: Sequence[Document], lexicon: Lexicon) -> Iterator[Choice]:
    """Where no candidate has an annotated ID, the right ones are the gene in another species, or else nothing."""
    vocabulary = Vocabulary()
    batch, spans, marks = marked_spans(documents, vocabulary)
    found = Linker(lexicon, None, HUMAN_TAXON, vocabulary).evidence(batch, spans)
    marked: dict[int, list[int]] = {}
    for name, mark in zip(found.name_of_span.tolist(), marks, strict=True):
        marked.setdefault(name, []).extend(() if mark.is_family and len(mark.gene_ids) > 1 else mark.gene_ids)
    cluster_of = dict(zip(lexicon.targets.gene_id.tolist(), lexicon.genes.cluster.tolist(), strict=False))
    senses, gene_ids = found.senses[found.candidates["sense"]], found.candidates["gene_id"]
    evidence = np.hstack(
        [as_matrix(senses)[:, : len(SENSE_EVIDENCE)], as_matrix(found.candidates)[:, : len(SPECIES_EVIDENCE)]]
    )
    for rows in np.split(np.arange(len(senses)), np.flatnonzero(np.diff(senses["part"])) + 1):
        wanted = marked[found.parts["name"][senses["part"][rows[0]]]]
        orthologs = np.isin(senses["cluster"][rows], [cluster_of.get(gene_id, -1) for gene_id in wanted])
        options = np.isin(gene_ids[rows], wanted), orthologs & (senses["nothing"][rows] == 0), gene_ids[rows] == 0
        yield Choice(evidence[rows].astype(np.float64), next(right for right in options if right.any()))


def fit(examples: Sequence[Choice]) -> Array:
    """Maximise the chance of the right candidates, by Newton's method on a bound of the curvature."""
    evidence, right = (np.concatenate(column) for column in zip(*examples, strict=True))
    owner = np.repeat(np.arange(len(examples)), [len(example.right) for example in examples])
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    weights = np.zeros(evidence.shape[1])
    for _ in range(_STEPS):
        odds = np.exp(evidence @ weights)
        chances, wanted = (part / np.add.reduceat(part, starts)[owner] for part in (odds, odds * right))
        means = np.add.reduceat(evidence * chances[:, None], starts)
        curvature = evidence.T @ (evidence * chances[:, None]) - means.T @ means + _RIDGE * np.eye(len(weights))
        weights += 0.5 * np.linalg.solve(curvature, evidence.T @ (wanted - chances) - _RIDGE * weights)
    return weights


def write_weights(weights: Array, corpora: Sequence[Path]) -> None:
    lines = [f"# Written by bench/fit_links.py from {', '.join(corpus.stem for corpus in corpora)}."]
    values = iter(weights)
    for table, names in (("sense", SENSE_EVIDENCE), ("species", SPECIES_EVIDENCE)):
        lines += ["", f"[{table}]", *(f"{name} = {next(values):.2f}" for name in names)]
    WEIGHTS_FILE.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main(corpora: Annotated[list[Path], typer.Argument(help="Corpora with NCBI Gene IDs.")]) -> None:
    # The corpora share some abstracts; the first to have one is used.
    documents = {document.id: document for corpus in reversed(corpora) for document in read_corpus(corpus)}
    write_weights(fit(list(choices(list(documents.values()), load_lexicon(BUNDLED_LEXICON)))), corpora)


if __name__ == "__main__":
    typer.run(main)
