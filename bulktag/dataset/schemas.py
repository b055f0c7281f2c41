"""The columns of each table."""

import pyarrow as pa

from bulktag.dataset import layout
from bulktag.taggers.mentions import MENTION_FIELDS, SECTION_FIELD

_PMID = pa.field("pmid", pa.int64(), nullable=False)
_VERSION = pa.field("version", pa.int16(), nullable=False)
_DELETED = pa.field("deleted", pa.bool_(), nullable=False)
_YEAR = pa.field("year", pa.int16())
_TITLE = pa.field("title", pa.string(), nullable=False)
_ABSTRACT = pa.field("abstract", pa.string(), nullable=False)
_DESCRIPTION = [
    _YEAR,
    pa.field("journal", pa.string()),
    _TITLE,
    pa.field("publication_types", pa.list_(pa.field("element", pa.string())), nullable=False),
    pa.field("has_abstract", pa.bool_(), nullable=False),
]

MENTION = pa.struct([SECTION_FIELD, *MENTION_FIELDS])
# A tagged record or a deletion, whole. Its abstract is empty where text is not kept.
EVENTS = pa.schema(
    [
        _PMID,
        _VERSION,
        _DELETED,
        *_DESCRIPTION,
        _ABSTRACT,
        pa.field("mentions", pa.list_(pa.field("element", MENTION)), nullable=False),
    ]
)

SCHEMAS = {
    layout.MENTIONS: pa.schema([_PMID, _YEAR, *MENTION]),
    layout.DOCUMENTS: pa.schema(
        [_PMID, _VERSION, *_DESCRIPTION, pa.field("mention_count", pa.int32(), nullable=False)]
    ),
    layout.TEXTS: pa.schema([_PMID, _TITLE, _ABSTRACT]),
    layout.LEDGER: pa.schema([_PMID, _VERSION, _DELETED, pa.field("rank", pa.int32(), nullable=False)]),
    layout.HIDDEN: EVENTS,
}


def schema_of(table: str) -> pa.Schema:
    if table == layout.GENES:
        from bulktag.lexicon.genes import GENE_SCHEMA  # may bring numba, which a merge does without

        return GENE_SCHEMA
    return SCHEMAS[table]
