"""A dataset, opened for reading from Python."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING

import pyarrow as pa

from bulktag.analysis import database
from bulktag.dataset import layout
from bulktag.dataset.manifest import Manifest, read_manifest
from bulktag.dataset.paths import user_path
from bulktag.dataset.status import find_problems, open_dataset

if TYPE_CHECKING:
    import pyarrow.dataset as ds


class Dataset:
    """The tables that `bulktag tag` wrote. Each access sees the files as they are then.

    If the dataset is unfinished, has a failed file or has a gap, a warning is logged.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        folder = user_path(folder)
        self.folder = folder.absolute()
        self.problems = find_problems(self.folder, open_dataset(folder))

    def __repr__(self) -> str:
        return f"Dataset({str(self.folder)!r})"

    @property
    def mentions(self) -> "ds.Dataset":
        return self._table(layout.MENTIONS)

    @property
    def documents(self) -> "ds.Dataset":
        return self._table(layout.DOCUMENTS)

    @property
    def texts(self) -> "ds.Dataset":
        return self._table(layout.TEXTS)

    @property
    def genes(self) -> "ds.Dataset":
        return self._table(layout.GENES)

    def sql(self, query: str, parameters: Sequence[object] | Mapping[str, object] | None = None) -> pa.Table:
        """The rows of a DuckDB query. `parameters` fill its `?` or `$name`."""
        with self.connect() as connection, database.explained(self.folder):
            rows = connection.sql(query, params=parameters)
            return pa.table({}) if rows is None else rows.to_arrow_table()

    @contextmanager
    def connect(self) -> Iterator[database.Connection]:
        """A DuckDB connection with the same views, for several statements or for results that must stream."""
        with database.connect(self.folder, self.manifest()) as connection:
            yield connection

    def manifest(self) -> Manifest:
        """Read it afresh, and warn again only if the problems have changed."""
        manifest = read_manifest(self.folder)
        if not manifest or find_problems(self.folder, manifest) != self.problems:
            manifest = open_dataset(self.folder)
            self.problems = find_problems(self.folder, manifest)
        return manifest

    def _table(self, table: str) -> "ds.Dataset":
        import pyarrow.dataset as ds  # slow to import

        return ds.dataset([self.folder / name for name in database.table_parts(self.manifest(), table)])
