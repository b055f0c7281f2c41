"""Handing out the map and merge tasks, so that every worker stays busy to the end."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bulktag.core.errors import BulktagError, InputError
from bulktag.core.wording import some_of
from bulktag.dataset import layout
from bulktag.dataset.manifest import Manifest
from bulktag.dataset.merge import Merged, MergeTask
from bulktag.dataset.receipts import Receipt
from bulktag.dataset.staging import LEFT_OUT, Staged
from bulktag.run import mapping
from bulktag.run.inputs import Source
from bulktag.run.mapping import MapTask, Recipe
from bulktag.run.pool import InProcess, WorkerLostError
from bulktag.run.summary import Progress, Reporter

if TYPE_CHECKING:
    from bulktag.run.downloads import Downloads

_TASK_BYTES = 4 << 20  # small files share a task up to this weight
_DEATHS_IN_A_ROW = 3

log = logging.getLogger(__name__)


@dataclass
class Tagged:
    """Where the events of each source are staged, or why they are not."""

    staged: dict[Source, tuple[Receipt, int]] = field(default_factory=dict)
    failed: dict[Source, str] = field(default_factory=dict)


def group_sources(sources: list[Source]) -> list[list[Source]]:
    """The files of each task. Large ones go first, so that the last tasks are short."""
    if any(source.is_remote for source in sources):
        return [[source] for source in sources]
    groups: list[list[Source]] = []
    size = _TASK_BYTES
    for source in sorted(sources, key=lambda source: -source.size):
        if size + source.weight > _TASK_BYTES:
            groups.append([])
            size = 0
        groups[-1].append(source)
        size += source.weight
    return groups


@dataclass
class MapStage:
    executor: Executor
    work: Path
    recipe: Recipe
    downloads: "Downloads | None"
    in_flight: int
    cores: int  # that tasks may spread over; 1 on a cluster, whose workers have their own shares

    def run(self, groups: list[list[Source]], tagged: Tagged, report: Reporter) -> None:
        weight = sum(source.weight for group in groups for source in group)
        total, done, weight_done, records = sum(map(len, groups)), 0, 0, 0

        def show(more_bytes: int = 0, more_records: int = 0) -> None:
            fraction = min((weight_done + more_bytes) / weight, 1)
            report(Progress("Tagging", "files", done, total, fraction, records + more_records))

        show()
        for group, receipt, errors in self._outcomes(groups, show if isinstance(self.executor, InProcess) else None):
            for slot, source in enumerate(group):
                if receipt and slot in receipt.inputs:
                    tagged.staged[source] = receipt, slot
                    records += receipt.inputs[slot].records
                else:
                    tagged.failed[source] = errors[slot]
                    log.error("%s", errors[slot])
                done, weight_done = done + 1, weight_done + source.weight
            show()

    def _outcomes(
        self, groups: list[list[Source]], on_batch: Callable[[int, int], None] | None
    ) -> Iterator[tuple[list[Source], Receipt | None, dict[int, str]]]:
        queue = deque(groups)
        fetching: dict[Future[Any], list[Source]] = {}
        running: dict[Future[Any], tuple[list[Source], list[Path]]] = {}
        unstarted, deaths = len(groups), 0

        def start(group: list[Source], paths: list[Path]) -> None:
            nonlocal unstarted
            unstarted -= 1
            files = {source.path: path for source, path in zip(group, paths, strict=True)}
            # Cores fall idle as the last tasks end, and a second thread in each of those puts them to use.
            spare_core = unstarted < self.cores > 1
            task = MapTask(self.work, self.recipe, files, not self.downloads, spare_core, on_batch)
            running[self.executor.submit(mapping.map_files, task)] = group, paths

        while queue or fetching or running:
            while queue and len(fetching) + len(running) < self.in_flight:
                group = queue.popleft()
                if self.downloads:
                    fetching[self.downloads.fetch(group[0], self.work)] = group
                else:
                    start(group, [Path(source.path) for source in group])
            future = _first_done([*fetching, *running])
            if group := fetching.pop(future, []):
                try:
                    start(group, [future.result()])
                except InputError as error:
                    yield group, None, {0: str(error)}
                continue
            group, paths = running.pop(future)
            if self.downloads:
                self.downloads.discard(paths[0])
            try:
                receipt, errors = future.result()
                deaths = 0
            except WorkerLostError as error:
                advice = "Run the same command again, with fewer --workers if memory is short."
                receipt = None
                errors = {slot: f"{source.path}: its worker {error}. {advice}" for slot, source in enumerate(group)}
                if (deaths := deaths + 1) == _DEATHS_IN_A_ROW:
                    names = some_of([source.path for source in group])
                    raise BulktagError(f"{names}: one worker after another {error}. {advice}") from None
            yield group, receipt, errors


def merge_tasks(
    root: Path, work: Path, manifest: Manifest, tagged: Tagged, ranks: dict[Source, int]
) -> list[MergeTask]:
    """A task for each range that has events, the largest first."""
    receipts = {receipt.name: receipt for receipt, _ in tagged.staged.values()}
    slot_ranks = {name: [LEFT_OUT] * receipt.slots for name, receipt in receipts.items()}
    for source, (receipt, slot) in tagged.staged.items():
        slot_ranks[receipt.name][slot] = ranks[source]

    tasks: dict[int, MergeTask] = {}
    for receipt in receipts.values():
        path = work / receipt.events_file
        for piece in receipt.pieces:
            start = layout.range_start(piece.first)
            if start not in tasks:
                names = (layout.part_name(table, start) for table in layout.RANGED)
                parts = {name: manifest.parts[name] for name in names if name in manifest.parts}
                tasks[start] = MergeTask(root, work, start, manifest.keeps_text, parts)
            staged = tasks[start].staged
            if not staged or staged[-1].path is not path:
                staged.append(Staged(path, slot_ranks[receipt.name], []))
            staged[-1].pieces.append(piece)
    return sorted(tasks.values(), key=lambda task: -task.nbytes)


def run_merges(executor: Executor, tasks: list[MergeTask], in_flight: int, report: Reporter) -> Merged:
    merged, queue = Merged(), deque(tasks)
    running: set[Future[Merged]] = set()
    report(Progress("Merging", "ranges", 0, len(tasks), 0))
    for done in range(1, len(tasks) + 1):
        while queue and len(running) < in_flight:
            running.add(executor.submit(mapping.merge, queue.popleft()))
        future = _first_done(running)
        running.remove(future)
        merged.add(future.result())
        report(Progress("Merging", "ranges", done, len(tasks), done / len(tasks)))
    return merged


def _first_done(futures: Iterable[Future[Any]]) -> Future[Any]:
    return wait(futures, return_when=FIRST_COMPLETED).done.pop()
