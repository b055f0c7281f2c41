"""Linking spans to what they stand for."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array
from bulktag.lexicon.lexicon import Lexicon
from bulktag.text.batch import Batch, Spans
from bulktag.text.vocabulary import Vocabulary

_TYPES = (pa.int64(), pa.string(), pa.int32(), pa.string(), pa.string())


class Links(NamedTuple):
    span: Array  # for each row; a span that names several genes has several


class Linker:
    """Leaves every span unlinked."""

    def __init__(self, base: Lexicon, own: Lexicon | None, species: int, vocabulary: Vocabulary) -> None:
        pass

    def link(self, batch: Batch, spans: Spans) -> Links:
        return Links(np.arange(len(spans.first), dtype=np.int32))

    def columns(self, links: Links) -> list[pa.Array]:
        """`gene_id`, `symbol`, `tax_id`, `family` and `source_id`."""
        return [pa.nulls(len(links.span), kind) for kind in _TYPES]

    def values(self, links: Links) -> list[tuple[Any, ...]]:
        """The same, row by row."""
        return [(None,) * len(_TYPES)] * len(links.span)
