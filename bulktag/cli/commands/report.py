"""`bulktag report`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from bulktag.cli import queries
from bulktag.cli.options import DatasetArgument
from bulktag.core.errors import RefusedError
from bulktag.core.files import atomic_write

log = logging.getLogger(__name__)


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    dataset: DatasetArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.html", help="The page to write.")],
    gene: Annotated[
        str | None, typer.Option("--gene", metavar="GENE", help="Report on one gene's or family's papers.")
    ] = None,
    pmids: queries.PmidList = None,
    column: queries.Column = None,
    species: queries.SpeciesFilter = None,
    years: queries.Years = None,
    min_score: queries.MinScore = 0,
    orthologs: queries.Orthologs = False,
    retracted: queries.Retracted = False,
) -> None:
    """Write one HTML page of charts, which works offline."""
    from bulktag.analysis.report.page import render_report

    if output.suffix.lower() not in (".html", ".htm"):
        raise RefusedError(f"{output}: the report is a web page. End its name in .html.")
    genes = None if gene is None else [gene]
    filters = queries.Filters(species, years, min_score, orthologs, retracted, pmids, column, genes)
    with queries.filtered(dataset, filters, output) as scan:
        page = render_report(scan)
    with atomic_write(output) as file:
        file.write(page.encode(errors="replace"))
    log.info("Wrote %s.", output)
