"""Choosing who does the work: this process, a pool or a cluster. A small job starts no more than it needs."""

from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Self

from bulktag.core.cache import once_per_install
from bulktag.dataset.merge import MergeTask
from bulktag.run import mapping
from bulktag.run.cluster import Cluster, compile_once
from bulktag.run.inputs import Source
from bulktag.run.machine import default_workers
from bulktag.run.mapping import Recipe
from bulktag.run.pool import InProcess, Pool

# Starting a pool pays once there is this much to tag, or to merge. A range costs `_RANGE_BYTES` just to touch.
_TAGGING_BYTES = 64 << 20
_MERGING_BYTES = 200 << 20
_RANGE_BYTES = 2 << 20
_DOWNLOADS_AHEAD = 2


class Workforce:
    def __init__(self, workers: int | None, scheduler: str | None, root: Path) -> None:
        self._cluster = Cluster(scheduler, root) if scheduler else None
        self._others: Executor | None = self._cluster
        self._workers = workers or (self._cluster and self._cluster.threads) or default_workers()
        self._asked = workers is not None
        self.local_cores = 1 if self._cluster else self._workers

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if self._others:
            self._others.shutdown()

    def for_tagging(self, groups: list[list[Source]], recipe: Recipe) -> Executor:
        size = sum(source.weight for group in groups for source in group)
        warm_up = partial(mapping.warm_up, recipe)
        if self._cluster:
            self._cluster.before_tasks = partial(compile_once, recipe.kernels, warm_up)
        elif min(len(groups), self._workers) > 1 and (self._asked or size > _TAGGING_BYTES):
            once_per_install(recipe.kernels, warm_up)
            self._others = Pool(self._workers)
        return self._others or InProcess()

    def for_merging(self, tasks: list[MergeTask]) -> Executor:
        worth_it = sum(task.nbytes + _RANGE_BYTES for task in tasks) > _MERGING_BYTES
        if self._cluster:
            self._cluster.before_tasks = None
        elif not self._others and min(len(tasks), self._workers) > 1 and worth_it:
            self._others = Pool(self._workers)
        return self._others or InProcess()

    def in_flight(self, tasks: int, downloading: bool = False) -> int:
        """How many tasks to hand out at a time. Each download takes room on disk until it is tagged."""
        if downloading:
            return self._workers + _DOWNLOADS_AHEAD
        if self._cluster:
            return tasks  # more workers may join at any time
        return 2 * self._workers if self._others else 1
