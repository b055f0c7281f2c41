"""A run's progress: a bar on a terminal, and plain lines in a log."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from bulktag.run.summary import Progress, Reporter

_SECONDS_BETWEEN_LINES = 10

log = logging.getLogger(__name__)


@contextmanager
def reporter() -> Iterator[Reporter]:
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
