"""What every source of names yields: batches with a row for each name of each gene."""

from enum import IntEnum

import pyarrow as pa


class Kind(IntEnum):
    """How a name relates to its gene."""

    SYMBOL = 0
    FULL_NAME = 1
    ALIAS = 2
    DESIGNATION = 3  # any other long name
    FAMILY = 4
    LISTED = 5  # from a user's own list, and so always tagged


NAME_SCHEMA = pa.schema(
    [
        pa.field("name", pa.string(), nullable=False),
        pa.field("kind", pa.uint8(), nullable=False),
        pa.field("gene_id", pa.int64()),  # NCBI Gene
        pa.field("tax_id", pa.int32()),
        pa.field("family", pa.string()),  # FamPlex
        pa.field("source_id", pa.string()),  # the source's own ID where that is not NCBI Gene's
    ]
)
