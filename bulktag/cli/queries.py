"""The options that the commands which query a dataset share, and how they give out rows."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, NamedTuple, cast

import typer

from bulktag.cli.output import print_table, printable
from bulktag.core.errors import RefusedError
from bulktag.dataset import layout

if TYPE_CHECKING:
    import pyarrow as pa

    from bulktag.analysis.scan import Scan
    from bulktag.dataset.table_files import Batches

SpeciesFilter = Annotated[
    list[str] | None,
    typer.Option("--species", metavar="TAXID", help="Only genes of this species, by ID or name. May be repeated."),
]
Years = Annotated[str | None, typer.Option(metavar="RANGE", help="Of publication: 2020, 2010-2020, 2010- or -2020.")]
MinScore = Annotated[float, typer.Option(metavar="S", help="Only mentions with at least this score, from 0 to 1.")]
Orthologs = Annotated[bool, typer.Option("--orthologs", help="Take a human gene and its orthologs together.")]
Retracted = Annotated[bool, typer.Option("--retracted/--no-retracted", help="Include retracted papers.")]
Genes = Annotated[
    list[str] | None, typer.Option("--gene", metavar="GENE", help="Only this gene or family. May be repeated.")
]
GeneList = Annotated[Path | None, typer.Option("--genes", metavar="FILE", help="Only the genes in this list or table.")]
PmidList = Annotated[Path | None, typer.Option("--pmids", metavar="FILE", help="Only the PMIDs in this list or table.")]
Column = Annotated[str | None, typer.Option(metavar="NAME", help="The list's column, by heading or number.")]
Output = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write .csv, .tsv, .jsonl, .json, .parquet or .xlsx."),
]
Format = Annotated[
    str | None,
    typer.Option("--format", metavar="NAME", help="table, csv, tsv, json or jsonl; with -o, parquet or xlsx."),
]

_TEXT_FORMATS = ("table", "csv", "tsv", "json", "jsonl")
_ALIGNED_ROWS = 10_000


class Filters(NamedTuple):
    """The options as typed."""

    species: list[str] | None
    years: str | None
    min_score: float
    orthologs: bool
    retracted: bool
    pmids: Path | None = None
    column: str | None = None
    genes: list[str] | None = None
    gene_list: Path | None = None


@contextmanager
def filtered(folder: Path, filters: Filters, output: Path | None) -> Iterator["Scan"]:
    from bulktag.analysis.choosing import choose_listed, choose_one
    from bulktag.analysis.dataset import Dataset
    from bulktag.analysis.scan import scanning
    from bulktag.analysis.selection import Selection, parse_years

    check_output(output, folder, filters.pmids, filters.gene_list)
    names, pmids = _read_lists(filters)
    species, years = tuple(filters.species or ()), parse_years(filters.years)
    selection = Selection(pmids, species, years, filters.min_score, filters.orthologs, filters.retracted)
    with scanning(Dataset(folder), selection) as scan:
        if len(names) == 1 and not filters.gene_list:
            choose_one(scan, names[0])
        elif names:
            choose_listed(scan, names)
        yield scan


def _read_lists(filters: Filters) -> tuple[list[str], tuple[int, ...] | None]:
    names = list(filters.genes or ())
    if not filters.gene_list and not filters.pmids:
        if filters.column:
            raise RefusedError("--column chooses from a list. Give it with --genes or --pmids.")
        return names, None

    from bulktag.analysis.lists import read_genes, read_pmids

    if filters.gene_list:
        names += read_genes(filters.gene_list, filters.column)
    pmid_column = None if filters.gene_list else filters.column
    return names, tuple(read_pmids(filters.pmids, pmid_column)) if filters.pmids else None


def check_output(output: Path | None, dataset: Path, *inputs: Path | None) -> None:
    """Refuse, before any work, a file that cannot or must not be written."""
    if output is None:
        return
    own = [(dataset / name).resolve() for name in (*layout.TABLES, layout.PRIVATE)]
    if any(output.resolve().is_relative_to(folder) for folder in own):
        raise RefusedError(f"{output}: this folder is the dataset's own, and must hold nothing else. Choose another.")
    if not output.parent.is_dir():
        raise RefusedError(f"{output.parent}: no such folder. Make it first.")
    if str(output) == "-" or output.parent == Path("/dev") or (output.exists() and not output.is_file()):
        raise RefusedError(f"{output}: not a file. Give -o a file's name.")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise RefusedError(f"{output}: this is the input. Give -o another name.")


class Destination:
    """Where rows go, and in what format."""

    def __init__(self, output: Path | None, format_: str | None, as_json: bool) -> None:
        from bulktag.dataset.table_files import WRITERS, writer_for

        self._output, self.format = output, (format_ or ("json" if as_json else "table")).lower()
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
        from bulktag.core.files import atomic_write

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
        self._writer(cast(BinaryIO, _Terminal()), schema, chain(first, batches))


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
    """Standard output for a table writer, which writes whole lines. It is UTF-8 in every locale."""

    def write(self, data: Any) -> None:
        sys.stdout.buffer.write(printable(bytes(data).decode()).encode())

    def writelines(self, pieces: list[Any]) -> None:
        for piece in pieces:
            self.write(piece)
