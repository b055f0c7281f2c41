"""Picking rows of Arrow tables with NumPy. Arrow's own conversions would import pandas, which is slow."""

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, numbers_to_arrow, to_numbers

_LONG_RUN = 300


def take(rows: pa.Table, indices: Array) -> pa.Table:
    """The rows at `indices`. Long runs, as in a baseline or around a night's few changes, are not copied."""
    breaks = np.flatnonzero(np.diff(indices) != 1) + 1
    if len(breaks) * _LONG_RUN > len(indices):
        return rows.take(numbers_to_arrow(indices))
    return concat([rows.slice(run[0], len(run)) for run in np.split(indices, breaks) if len(run)], rows.schema)


def between(rows: pa.Table, pmids: range) -> pa.Table:
    """Those of `rows`, which are sorted by PMID, that lie in `pmids`."""
    first, last = np.searchsorted(to_numbers(rows["pmid"]), [pmids.start, pmids.stop])
    return rows.slice(first, last - first)


def concat(tables: list[pa.Table], schema: pa.Schema) -> pa.Table:
    filled = [table for table in tables if table.num_rows]
    return pa.concat_tables(filled) if filled else pa.Table.from_batches([], schema)
