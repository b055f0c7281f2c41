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

# Limits, far above anything in PubMed. They keep memory flat whatever a file holds.
MAX_RECORD_BYTES = 32_000_000
MAX_DEPTH = 256
MAX_ODD_TAG_BYTES = 2_000_000
MAX_INFLATION = 250
FREELY_INFLATED_BYTES = 64_000_000  # small files may be as repetitive as they like

DOWNLOAD_AGAIN = "Download it again."


class UnreadableError(Exception):
    """What is wrong with a file and what to do, worded to follow the file's name."""

    @classmethod
    def oversized(cls, line: int) -> "UnreadableError":
        size = f"{MAX_RECORD_BYTES // 10**6} MB"
        return cls(f"has a record at line {line} that is over the limit of {size}, or never ends. {DOWNLOAD_AGAIN}")
