"""The report as one HTML page, which runs no script and loads nothing."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bulktag.analysis.report import charts, figures
from bulktag.analysis.report.figures import Figures, gather_figures, solid_years
from bulktag.analysis.scan import Scan
from bulktag.core.wording import counted

_TRENDS = 5
_SPARKLINE_YEARS = 20


def render_report(scan: Scan) -> str:
    found = gather_figures(scan)
    pages = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"number": "{:,}".format, "percent": _percent, "counted": counted}
    return pages.get_template("page.html").render(
        found=found,
        chosen=scan.subjects,
        name=scan.dataset.folder.resolve().name,
        manifest=scan.manifest,
        problems=scan.dataset.problems,
        filters=_filters(scan, found),
        method=figures,
        colours=charts.COLOURS,
        pale=charts.PALE,
        trends=_TRENDS,
        **_charts(found, bool(scan.subjects)),
    )


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 or not share else f"{100 * share:.2g}%"


def _filters(scan: Scan, found: Figures) -> list[str]:
    """Each way in which the report leaves rows out, or joins them."""
    selection = scan.selection
    first, last = selection.years
    said = {
        f"published {f'from {first}' if first else ''} {f'to {last}' if last else ''}": first or last,
        f"species {', '.join(selection.species)}": selection.species,
        f"scores from {selection.min_score:g}": selection.min_score,
        f"a list of {counted(len(selection.pmids or ()), 'PMID')}": selection.pmids,
        "orthologs counted with the human gene": selection.orthologs,
        f"{counted(found.totals.retracted, 'retracted paper')} left out": found.totals.retracted,
        "retracted papers included": selection.retracted,
    }
    return [words for words, holds in said.items() if holds]


def _charts(found: Figures, one_gene: bool) -> dict[str, Any]:
    dated = [year for year in found.by_year if year is not None]
    if not dated:
        return {"papers_chart": None, "trends_chart": None, "sparklines": []}
    years = range(min(dated), max(dated) + 1)
    tagged = [found.tagged_by_year.get(year, 0) for year in years]
    others = [found.by_year.get(year, 0) - count for year, count in zip(years, tagged, strict=True)]

    def shares(papers: Mapping[Any, int], among: dict[int | None, int]) -> list[float | None]:
        solid = solid_years(among)
        return [100 * papers.get(year, 0) / among[year] if year in solid else None for year in _span(solid)]

    base = found.all_by_year if one_gene else found.by_year
    trends = [found.by_year] if one_gene else [gene.by_year for gene in found.top[:_TRENDS]]
    sparklines: list[Markup] = [
        charts.sparkline(shares(rise.gene.by_year, found.by_year)[-_SPARKLINE_YEARS:]) for rise in found.rising
    ]
    return {
        "papers_chart": charts.bars(
            years, [tagged] if one_gene else [tagged, others], [charts.COLOURS[0], charts.PALE]
        ),
        "trends_chart": trends and charts.lines(_span(solid_years(base)), [shares(papers, base) for papers in trends]),
        "sparklines": sparklines,
    }


def _span(years: list[int]) -> range:
    return range(years[0], years[-1] + 1)
