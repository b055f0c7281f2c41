"""The batches that every reader of PubMed records yields."""

import pyarrow as pa

RECORD_SCHEMA = pa.schema(
    [
        pa.field("pmid", pa.int64(), nullable=False),
        pa.field("version", pa.int16(), nullable=False),
        # A deletion has its key, empty strings and lists, and nulls.
        pa.field("deleted", pa.bool_(), nullable=False),
        pa.field("year", pa.int16()),
        pa.field("journal", pa.string()),
        pa.field("title", pa.string(), nullable=False),
        pa.field("abstract", pa.string(), nullable=False),
        pa.field("publication_types", pa.list_(pa.string()), nullable=False),
        # Start, end, start, end... of each "LABEL:" in the abstract, in code points from the abstract's start.
        pa.field("labels", pa.list_(pa.int32()), nullable=False),
    ]
)
