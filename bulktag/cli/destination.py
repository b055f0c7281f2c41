"""Where a command's rows go: to a file that may be written, or to standard output."""

import os
import sys
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, cast

import typer

from bulktag.cli.output import print_table, printable
from bulktag.core.errors import RefusedError
from bulktag.core.files import atomic_write
from bulktag.dataset import layout

if TYPE_CHECKING:
    import pyarrow as pa

    from bulktag.dataset.table_files import Batches

OutputOption = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write .csv, .tsv, .jsonl, .json, .parquet or .xlsx."),
]
FormatOption = Annotated[
    str | None,
    typer.Option("--format", metavar="NAME", help="table, csv, tsv, json or jsonl; with -o, parquet or xlsx."),
]

_TEXT_FORMATS = ("table", "csv", "tsv", "json", "jsonl")
_ALIGNED_ROWS = 10_000


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work, a file that cannot or must not be written."""
    if output is None:
        return
    if any(map(layout.is_own_folder, (output.parent.resolve() / output.name).parents)):
        raise RefusedError(f"{output}: this folder is a dataset's own, and must hold nothing else. Choose another.")
    if not output.parent.is_dir():
        raise RefusedError(f"{output.parent}: no such folder. Make it first.")
    if str(output) == "-" or output.parent == Path("/dev") or (output.exists() and not output.is_file()):
        raise RefusedError(f"{output}: not a file. Give -o a file's name.")
    if not os.access(output.parent, os.W_OK):
        raise RefusedError(f"{output.parent}: you may not write to this folder. Choose another.")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise RefusedError(f"{output}: this is the input. Give -o another name.")


class Destination:
    """Where rows go, and in what format."""

    def __init__(self, output: Path | None, format_: str | None, as_json: bool, default: str = "table") -> None:
        from bulktag.dataset.table_files import WRITERS, writer_for

        self._output, self.format = output, (format_ or ("json" if as_json else default)).lower()
        if output and not format_:
            self._writer, self.format = writer_for(output), "file"
        elif self.format not in (known := list(WRITERS) if output else _TEXT_FORMATS):
            where = "for a file" if output else "without -o"
            raise RefusedError(f"--format {format_}: {where}, give one of {', '.join(known)}.")
        else:
            self._writer = WRITERS.get(self.format, WRITERS["tsv"])

    def limit(self, asked: int | None, on_screen: int) -> int | None:
        """A table is for reading, so it stops early. What is for a program has every row."""
        return (on_screen if self.format == "table" else None) if asked is None else asked or None

    def write(self, schema: "pa.Schema", batches: "Batches") -> None:
        if self._output:
            with atomic_write(self._output) as file:
                self._writer(file, schema, batches)
            return
        batches, first, rows = iter(batches), [], 0
        if self.format == "table":
            while rows <= _ALIGNED_ROWS and (batch := next(batches, None)) is not None:
                first.append(batch)
                rows += len(batch)
            if rows <= _ALIGNED_ROWS:
                lines = (line for batch in first for line in zip(*map(_shown, batch.columns), strict=True))
                print_table(schema.names, lines)
                return
        # JSON has escaped already what would steer a terminal.
        stream = sys.stdout.buffer if self.format.startswith("json") else cast(BinaryIO, _Terminal())
        self._writer(stream, schema, chain(first, batches))


def _shown(column: "pa.Array") -> list[object]:
    def cell(value: object) -> object:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, Decimal) and value == int(value):
            return int(value)
        return f"{value:.3g}" if isinstance(value, float) and 0 < abs(value) < 0.01 else value

    import pyarrow as pa

    # Python's own types cannot hold every date, nor a time zone without pytz.
    is_time = pa.types.is_temporal(column.type) and not pa.types.is_interval(column.type)
    return [cell(value) for value in (column.cast(pa.string()) if is_time else column).to_pylist()]


class _Terminal:
    """Standard output for a table writer, which writes whole lines."""

    def write(self, data: Any) -> None:
        sys.stdout.buffer.write(printable(bytes(data).decode()).encode())

    def writelines(self, pieces: list[Any]) -> None:
        for piece in pieces:
            self.write(piece)
