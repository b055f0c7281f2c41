"""Running a tagger over a corpus the way that corpus is scored."""

import logging
from collections.abc import Sequence

import pyarrow as pa

from bulktag.readers.records import RECORD_SCHEMA
from bulktag.taggers.tagger import Tagger
from bulktag.training.corpora import Annotation, Document
from bulktag.training.overlap import count_seen

_BATCH = 1000
# The published splits of GENETAG and BioCreative II share about 1% of their sentences.
_TOLERATED_OVERLAP = 0.02

log = logging.getLogger(__name__)


def predict(tagger: Tagger, documents: Sequence[Document]) -> list[list[Annotation]]:
    """The tagger's mentions in each document of one corpus."""
    predictions: list[list[Annotation]] = [[] for _ in documents]
    for first in range(0, len(documents), _BATCH):
        for row in _tag(tagger, documents[first : first + _BATCH]).to_pylist():
            gene_ids = () if row["gene_id"] is None else (row["gene_id"],)
            is_family = row["family"] is not None and not gene_ids
            predictions[first + row["index"]].append(
                Annotation(row["start_char"], row["end_char"], is_family, gene_ids)
            )
    return predictions


def _tag(tagger: Tagger, documents: Sequence[Document]) -> pa.Table:
    if documents[0].tokens is not None:
        return tagger.tag_tokenized([document.text.split(" ") for document in documents])
    if documents[0].title_end is None:
        return tagger.tag_batch([document.text for document in documents])
    titles = [document.text[: document.title_end] for document in documents]
    abstracts = [document.text[len(title) + 1 :] for document, title in zip(documents, titles, strict=True)]
    columns = {"title": titles, "abstract": abstracts, "labels": [[] for _ in documents]}
    return tagger.tag_records(pa.record_batch(columns, pa.schema(map(RECORD_SCHEMA.field, columns))))


def check_overlap(tagger: Tagger, documents: Sequence[Document]) -> int:
    """Count the documents that the model has seen in training, and warn if they would flatter its score."""
    seen = count_seen(documents, tagger.model.fingerprints)
    if seen > _TOLERATED_OVERLAP * len(documents):
        log.warning(
            "Warning: this corpus overlaps the model's training data (%d of its %d documents), so the scores are too "
            "high. Report on a corpus that the model was not trained on.",
            seen,
            len(documents),
        )
    return seen
