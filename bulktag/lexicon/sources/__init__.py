"""Reading names from gene databases and from users' own lists."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa

from bulktag.lexicon.sources.databases import read_database
from bulktag.lexicon.sources.lists import TableOptions, read_list
from bulktag.lexicon.sources.uniprot import is_uniprot, read_uniprot
from bulktag.readers.textfile import first_lines

__all__ = ["TableOptions", "read_names"]

_DEFAULTS = TableOptions()


def read_names(
    path: Path, table: TableOptions = _DEFAULTS, left_out: Counter[str] | None = None, species: Collection[int] = ()
) -> Iterator[pa.RecordBatch]:
    """Stream a source of any format in `NAME_SCHEMA`, counting in `left_out` the rows that it skips, by reason.

    A gene's rows are adjacent and in one batch, its symbol first. `table` concerns only users' own tables.
    Given `species`, a reader may save time by leaving out others; the caller still has to filter.
    """
    left_out = Counter() if left_out is None else left_out
    lines = first_lines(path)
    if is_uniprot(lines):
        return read_uniprot(path, left_out)
    return read_database(path, lines, left_out, species) or read_list(path, lines, table, left_out)
