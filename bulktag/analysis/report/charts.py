"""Charts as SVG, drawn by pygal. They hold only numbers: names stand in the page, whose template escapes them."""

from collections.abc import Callable, Sequence
from typing import Any

import pygal
from markupsafe import Markup
from pygal.style import Style

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
PALE = "#cdd7e1"

_MOST_LABELS = 8

Series = Sequence[float | None]


def bars(years: range, series: Sequence[Series], colours: Sequence[str]) -> Markup:
    """Stacked, the first series lowest."""
    chart = _over_years(pygal.StackedBar, years, colours, _count)
    # A step of less than one paper means nothing.
    chart.order_min = 0 if max(map(sum, zip(*series, strict=True)), default=0) < 10 else None
    return _drawn(chart, series)


def lines(years: range, series: Sequence[Series]) -> Markup:
    """Of percentages."""
    chart = _over_years(pygal.Line, years, COLOURS, lambda percent: f"{percent:.3g}%")
    chart.dots_size = 1.5 if len(years) > 1 else 4
    return _drawn(chart, series)


def sparkline(values: Series) -> Markup:
    bare = {"show_x_labels": False, "show_y_labels": False, "show_dots": False, "margin": 1, "spacing": 0}
    return _drawn(_chart(pygal.Line, COLOURS, width=120, height=20, fill=True, **bare), [values])


def _count(number: float) -> str:
    return f"{number:,.0f}"


def _chart(kind: Any, colours: Sequence[str], **options: object) -> Any:
    style = Style(
        background="transparent",
        plot_background="transparent",
        foreground="#5b6775",
        foreground_strong="#5b6775",
        foreground_subtle="#dde3ea",
        guide_stroke_color="#e6eaef",
        major_guide_stroke_color="#e6eaef",
        guide_stroke_dasharray="none",
        major_guide_stroke_dasharray="none",
        font_family="inherit",
        label_font_size=11,
        major_label_font_size=11,
        colors=colours,
        opacity=0.15 if options.get("fill") else 1,
        stroke_opacity=1,
        stroke_width=1.8 if kind is pygal.Line else 0,
    )
    return kind(style=style, js=[], show_legend=False, include_x_axis=True, disable_xml_declaration=True, **options)


def _over_years(kind: Any, years: range, colours: Sequence[str], spell: Callable[[float], str]) -> Any:
    step = next((step for step in (1, 2, 5, 10, 20, 50) if len(years) <= step * _MOST_LABELS), 1000)
    chart = _chart(kind, colours, width=540, height=250, margin=6, margin_right=16, max_scale=6, truncate_label=-1)
    chart.x_labels = list(map(str, years))
    chart.x_labels_major = [str(year) for year in years if year % step == 0]
    chart.show_minor_x_labels, chart.value_formatter = False, spell
    return chart


def _drawn(chart: Any, series: Sequence[Series]) -> Markup:
    for values in series:
        chart.add("", list(values))
    chart.add_xml_filter(_without_scripts)
    return Markup(chart.render(is_unicode=True))


def _without_scripts(svg: Any) -> Any:
    """pygal's tooltips need a script from the web. A `title` makes the browser show its own."""
    for parent in list(svg.iter()):
        notes = {child.get("class"): child.text for child in parent if child.tag == "desc"}
        for child in [child for child in parent if child.tag in ("script", "desc", "title")]:
            parent.remove(child)
        if "x_label" in notes:
            parent.append(parent.makeelement("title", {}))
            parent[-1].text = f"{notes['x_label']}: {notes['value']}"
    return svg
