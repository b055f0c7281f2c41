"""`bulktag export`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from bulktag.cli import queries
from bulktag.cli.options import DatasetArgument
from bulktag.core.wording import counted

log = logging.getLogger(__name__)


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    dataset: DatasetArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Gzipped if it ends in .gz.")],
    format_: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="pubtator, bioc (JSON for .json, else XML), bioc-xml, bioc-json, jsonl, csv.",
        ),
    ] = None,
    gene: queries.Genes = None,
    gene_list: queries.GeneList = None,
    pmids: queries.PmidList = None,
    column: queries.Column = None,
    species: queries.SpeciesFilter = None,
    years: queries.Years = None,
    min_score: queries.MinScore = 0,
    orthologs: queries.Orthologs = False,
    retracted: queries.Retracted = True,
) -> None:
    """Write a dataset as PubTator, BioC, JSON Lines or CSV."""
    from bulktag.analysis import export as exporting

    chosen = exporting.choose_format(format_, output)
    filters = queries.Filters(species, years, min_score, orthologs, retracted, pmids, column, gene, gene_list)
    with queries.filtered(dataset, filters, output) as scan:
        count = exporting.export(scan, chosen, output)
    written = counted(count, "mention" if chosen == "csv" else "document")
    log.info("Wrote %s to %s. Offsets count Unicode code points.", written, output)
