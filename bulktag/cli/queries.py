"""The options that the commands which query a dataset share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from bulktag.cli.destination import check_output
from bulktag.core.errors import RefusedError

if TYPE_CHECKING:
    from bulktag.analysis.scan import Scan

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

    check_output(output, filters.pmids, filters.gene_list)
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
