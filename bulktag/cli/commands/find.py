"""`bulktag find`."""

import logging
import shutil
import sys
import textwrap
from typing import Annotated, Any

import typer

from bulktag.cli import queries
from bulktag.cli.destination import Destination, FormatOption, OutputOption
from bulktag.cli.options import DatasetArgument
from bulktag.cli.output import JsonOption, printable
from bulktag.core.wording import counted

_ON_SCREEN = 20

log = logging.getLogger(__name__)


def register(app: typer.Typer) -> None:
    app.command()(find)


def find(
    dataset: DatasetArgument,
    gene: Annotated[str, typer.Argument(metavar="GENE", help="A symbol, alias, family or ID, in any letter case.")],
    limit: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="The newest N, or 0 for all. Default: 20 on screen, else all."),
    ] = None,
    pmids: queries.PmidList = None,
    column: queries.Column = None,
    species: queries.SpeciesFilter = None,
    years: queries.Years = None,
    min_score: queries.MinScore = 0,
    orthologs: queries.Orthologs = False,
    retracted: queries.Retracted = True,
    output: OutputOption = None,
    format_: FormatOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the papers that mention a gene, newest first."""
    from bulktag.analysis.papers import find_papers

    destination = Destination(output, format_, as_json)
    limit = destination.limit(limit, _ON_SCREEN)
    filters = queries.Filters(species, years, min_score, orthologs, retracted, pmids, column, [gene])
    with queries.filtered(dataset, filters, output) as scan:
        papers = find_papers(scan, limit)
        if destination.format == "table":
            for batch in papers.batches:
                for paper in batch.to_pylist():
                    _print_paper(paper)
        else:
            destination.write(papers.schema, papers.batches)
    sys.stdout.flush()
    since = f" since {papers.first_year}" if papers.first_year else ""
    rest = f" These are the newest {limit:,}; --limit 0 lists all." if limit and limit < papers.total else ""
    log.info("%s%s.%s", counted(papers.total, "paper"), since, rest)


def _print_paper(paper: dict[str, Any]) -> None:
    """Its PMID, year and title on one line, and its sentence below. Only a terminal gets them wrapped."""
    lead = f"{paper['pmid']:>9}  {paper['year'] or '':4}  "
    lines = [(lead, "[RETRACTED] " * paper["retracted"] + paper["title"])]
    if paper.get("sentence", "") not in paper["title"]:
        lines.append((f"{'> ':>{len(lead) + 2}}", paper["sentence"]))
    width = max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else sys.maxsize
    for start, text in lines:
        words = printable(" ".join(text.split())) or "(no title)"
        print(textwrap.fill(words, width, initial_indent=start, subsequent_indent=" " * len(start)))
