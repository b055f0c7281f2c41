"""`bulktag genes`."""

import logging
from typing import Annotated

import typer

from bulktag.cli import queries
from bulktag.cli.destination import Destination, FormatOption, OutputOption
from bulktag.cli.options import DatasetArgument
from bulktag.cli.output import JsonOption
from bulktag.core.wording import counted

_ON_SCREEN, _ON_SCREEN_A_YEAR = 20, 5

log = logging.getLogger(__name__)


def register(app: typer.Typer) -> None:
    app.command()(genes)


def genes(
    dataset: DatasetArgument,
    by_year: Annotated[bool, typer.Option("--by-year", help="Rank each year, beside its total of papers.")] = False,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help="The first N, or 0 for all. Default: 20 (5 a year) in a table, else all."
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
    retracted: queries.Retracted = False,
    output: OutputOption = None,
    format_: FormatOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank genes and families by the papers that mention them."""
    from bulktag.analysis.ranking import rank_genes

    destination = Destination(output, format_, as_json)
    if not gene and not gene_list:
        limit = destination.limit(limit, _ON_SCREEN_A_YEAR if by_year else _ON_SCREEN)
    filters = queries.Filters(species, years, min_score, orthologs, retracted, pmids, column, gene, gene_list)
    with queries.filtered(dataset, filters, output) as scan:
        rows, totals = rank_genes(scan, by_year, limit)
    if destination.format == "table":
        rows = rows.select([name for name in rows.column_names if _is_shown(name, rows[name].null_count == len(rows))])
    destination.write(rows.schema, rows.to_batches())

    mentions, share = counted(totals.mentions, "mention"), f"{totals.unlinked_share:.1%}"
    log.info("Unlinked, and so not counted: %s of %s (%s).", f"{totals.unlinked:,}", mentions, share)
    if totals.retracted:
        log.info("Left out: %s. --retracted counts them.", counted(totals.retracted, "retracted paper"))


def _is_shown(column: str, empty: bool) -> bool:
    """Keep the table narrow enough for a terminal."""
    return column not in ("name", "tax_id") and not (empty and column in ("family", "source_id"))
