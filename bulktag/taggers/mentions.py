"""What a mention is, as a Python value and as Arrow columns."""

from typing import NamedTuple

import pyarrow as pa


class Mention(NamedTuple):
    """A gene or protein name: `document[start_char:end_char] == text`."""

    sentence: int
    start_char: int
    end_char: int
    text: str
    score: float
    gene_id: int | None
    symbol: str | None
    tax_id: int | None
    family: str | None
    source_id: str | None


MENTION_FIELDS = [
    pa.field("sentence", pa.int32(), nullable=False),
    pa.field("start_char", pa.int32(), nullable=False),
    pa.field("end_char", pa.int32(), nullable=False),
    pa.field("text", pa.string(), nullable=False),
    pa.field("score", pa.float32(), nullable=False),
    pa.field("gene_id", pa.int64()),
    pa.field("symbol", pa.string()),
    pa.field("tax_id", pa.int32()),
    pa.field("family", pa.string()),
    pa.field("source_id", pa.string()),
]
INDEX_FIELD = pa.field("index", pa.int64(), nullable=False)
SECTION_FIELD = pa.field("section", pa.string(), nullable=False)
