"""DuckDB over a dataset's files."""

import glob
import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from bulktag.core.errors import BulktagError, RefusedError
from bulktag.dataset import layout
from bulktag.dataset.manifest import Manifest

Connection = duckdb.DuckDBPyConnection

_VIEWS = Path(__file__).with_name("views.sql")
_USERS_MISTAKES = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


@contextmanager
def connect(root: Path, manifest: Manifest) -> Iterator[Connection]:
    """A database in memory with a view of each table. It fetches no extension, and spills to a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="bulktag-") as scratch:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "custom_extension_repository": scratch,
            "temp_directory": scratch,
            # It would keep every file that was read in memory.
            "enable_external_file_cache": False,
        }
        with duckdb.connect(config=settings) as connection:
            # The bar is drawn on standard output.
            connection.execute("SET enable_progress_bar = false")
            for table in layout.TABLES:
                connection.execute(f"CREATE VIEW {table} AS FROM {reader(root, table_parts(manifest, table))}")
            connection.execute(_VIEWS.read_text(encoding="utf-8"))
            yield connection


@contextmanager
def explained(root: Path) -> Iterator[None]:
    """Turn DuckDB's errors into ours."""
    try:
        yield
    except _USERS_MISTAKES as error:
        raise RefusedError(str(error)) from None
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except (duckdb.Error, OSError) as error:  # Arrow's readers pass DuckDB's errors on as OSError
        if getattr(error, "errno", None):
            raise
        cause = str(error.args[0]).partition("\n\nLINE ")[0]
        if str(root) in cause or glob.escape(str(root)) in cause:
            cause += "\nIf a run has just changed the dataset, try again. Otherwise check it with `bulktag verify`."
        raise BulktagError(cause) from None


def table_parts(manifest: Manifest, table: str) -> list[str]:
    """By the manifest and not by the folder, so that a lost file is an error and not fewer rows."""
    return [name for name in manifest.parts if layout.table_of(name) == table]


def reader(root: Path, parts: Iterable[str]) -> str:
    # DuckDB takes every path for a pattern, and a folder such as `year=2026` for a column.
    return f"read_parquet([{literals(glob.escape(str(root / name)) for name in parts)}], hive_partitioning = false)"


def literals(values: Iterable[str | int]) -> str:
    """Values for a list in SQL. `IN (NULL)` matches nothing, where `IN ()` is an error."""
    quoted = ("'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(int(value)) for value in values)
    return ", ".join(quoted) or "NULL"


def store(connection: Connection, table: str, column: str, kind: str, values: Iterable[str | int]) -> None:
    """Make a table of one column. DuckDB takes a long list far quicker as JSON than as Python objects."""
    listed = literals([json.dumps(list(values))])
    connection.execute(
        f"CREATE OR REPLACE TABLE {table} AS SELECT unnest(from_json({listed}, '[\"{kind}\"]')) {column}"
    )
