"""What `tag` and `sync` show: progress, as a bar on a terminal or plain lines in a log, and then a summary."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import typer

from bulktag.cli.output import print_json
from bulktag.core.wording import counted
from bulktag.run.summary import Progress, Reporter, Summary

_SECONDS_BETWEEN_LINES = 10

log = logging.getLogger(__name__)


def run_and_report(run: Callable[[Reporter], Summary], as_json: bool) -> None:
    try:
        with _reporter() as report:
            summary = run(report)
    except KeyboardInterrupt:
        log.error("Stopped. The same command carries on from here.")
        raise typer.Exit(130) from None
    for problem in summary.problems:
        log.warning("The dataset is incomplete: %s", problem)
    if as_json:
        print_json(asdict(summary))
    else:
        print(*_summary_lines(summary), sep="\n")
    raise typer.Exit(1 if summary.failed else 0)


def _summary_lines(summary: Summary) -> list[str]:
    lines = []
    if summary.files:
        records = counted(summary.records, "record")
        rate = "" if summary.resumed else f" ({summary.records / max(summary.seconds, 0.01):,.0f} a second)"
        lines.append(f"Tagged {records} from {counted(summary.files, 'file')} in {summary.seconds:,.1f} s{rate}.")
        lines.append(f"Documents: {summary.added:,} added, {summary.revised:,} revised, {summary.removed:,} removed.")
    elif not summary.failed:
        lines.append("Nothing new.")
    if summary.unknown_deletions:
        lines.append(f"{counted(summary.unknown_deletions, 'deletion')} named a record that the dataset never had.")
    if summary.skipped:
        lines.append(f"Skipped {counted(summary.skipped, 'file')} already in the dataset.")
    if summary.failed:
        lines.append(f"{counted(len(summary.failed), 'file')} failed.")
    lines.append(
        f"The dataset holds {counted(summary.documents, 'document')} and {counted(summary.mentions, 'mention')}."
    )
    if summary.from_other_inputs:
        lines.append(f"Documents from inputs not given this time: {summary.from_other_inputs:,}.")
    return lines


@contextmanager
def _reporter() -> Iterator[Reporter]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.TextColumn("{task.description}"), bars.BarColumn(20), bars.TextColumn("{task.fields[figures]}"))
    display = bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=Console(stderr=True), transient=True, refresh_per_second=4
    )
    stages: dict[str, tuple[Any, float]] = {}

    def draw(progress: Progress) -> None:
        if progress.stage not in stages:
            stages[progress.stage] = display.add_task(progress.stage, total=1, figures=""), time.monotonic()
        bar, started = stages[progress.stage]
        display.update(bar, completed=progress.fraction, figures=_figures(progress, time.monotonic() - started))

    with display:
        yield draw


class _Lines:
    def __init__(self) -> None:
        self._started = self._last_line = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if not progress.fraction:
            self._started = now
        if not progress.fraction or progress.done == progress.total or now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            log.info("%s: %s", progress.stage, _figures(progress, now - self._started))


def _figures(progress: Progress, seconds: float) -> str:
    figures = [f"{progress.done:,}/{progress.total:,} {progress.unit}"]
    if progress.records:
        figures.append(f"{progress.records / max(seconds, 0.001):,.0f} records/s")
    if 0 < progress.fraction < 1:
        figures.append(f"{timedelta(seconds=round(seconds / progress.fraction - seconds))} left")
    return ", ".join(figures)
