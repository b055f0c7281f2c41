"""Merge: one range's staged events and its old files give drafts of its new files."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, to_numbers
from bulktag.dataset import events, layout
from bulktag.dataset.columns import concat, take
from bulktag.dataset.commit import Draft
from bulktag.dataset.ledger import Verdict, judge
from bulktag.dataset.manifest import Part
from bulktag.dataset.parts import PartReader, PartWriter
from bulktag.dataset.schemas import EVENTS
from bulktag.dataset.staging import Staged, read_events

# A range that holds more than this is merged a window of PMIDs at a time. Each window becomes a row group.
WINDOW_BYTES = 40 << 20


@dataclass
class MergeTask:
    root: Path
    work: Path
    start: int
    keep_text: bool
    parts: dict[str, Part] = field(default_factory=dict)
    staged: list[Staged] = field(default_factory=list)

    @property
    def nbytes(self) -> int:
        """Roughly what its rows, old and new, take in memory."""
        new = sum(piece.nbytes for source in self.staged for piece in source.pieces)
        return new + sum(3 * part.size + 40 * part.rows for part in self.parts.values())


@dataclass
class Merged:
    drafts: list[Draft] = field(default_factory=list)
    events: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    documents_by_rank: Counter[int] = field(default_factory=Counter)  # the change, so some are negative

    def add(self, other: "Merged") -> None:
        self.drafts += other.drafts
        self.events += other.events
        self.counts.update(other.counts)
        self.documents_by_rank.update(other.documents_by_rank)


class _Rewrite:
    """One file of the range, a window at a time. Nothing is written unless a window changes."""

    def __init__(self, task: MergeTask, table: str) -> None:
        self._name = layout.part_name(table, task.start)
        self.reader = PartReader(task.root, self._name, task.parts.get(self._name))
        self._writer: PartWriter | None = None
        self._unchanged: list[range] = []

    def put(self, window: range, rows: pa.Table | None) -> None:
        """Give a window its new rows, or None if they stay as they are."""
        if rows is None:
            self._unchanged.append(window)
        else:
            self._catch_up().write(rows)

    def save(self, work: Path) -> list[Draft]:
        return [self._catch_up().save(work)] if self._writer else []

    def _catch_up(self) -> PartWriter:
        self._writer = self._writer or PartWriter(self._name)
        for window in self._unchanged:
            self._writer.write(self.reader.read(window))
        self._unchanged.clear()
        return self._writer


def merge_range(task: MergeTask) -> Merged:
    files = {table: _Rewrite(task, table) for table in layout.RANGED}
    # A power of two, so that windows line up with the row groups of earlier merges.
    step = -(-layout.RANGE_SIZE // 2 ** (task.nbytes // WINDOW_BYTES).bit_length())
    pmids = range(task.start, task.start + layout.RANGE_SIZE)
    merged = Merged()
    for first in range(0, len(pmids), step):
        window = pmids[first : first + step]
        changed = _merge_window(task, files, window, merged)
        for table, file in files.items():
            file.put(window, changed.pop(table, None))
    merged.drafts = [draft for file in files.values() for draft in file.save(task.work)]
    return merged


def _merge_window(task: MergeTask, files: dict[str, _Rewrite], window: range, merged: Merged) -> dict[str, pa.Table]:
    """The new rows of each table that changes in `window`."""
    news, ranks = read_events(task.staged, window)
    if not len(news):
        return {}
    merged.events += len(news)
    old = {table: file.reader.read(window) for table, file in files.items()}
    verdict = judge(old[layout.LEDGER], news, ranks)
    pmid = to_numbers(verdict.keys["pmid"])
    _count(verdict, pmid, merged)

    # Any record that moves is an event now, was hidden, or is taken back out of the tables.
    movable = [old[layout.HIDDEN], _take_back(old, pmid[verdict.covered]), news]
    places = np.concatenate([verdict.was_hidden, verdict.covered, np.arange(len(old[layout.LEDGER]), len(pmid))])
    row_of = np.empty(len(pmid), np.int64)
    row_of[places] = np.arange(len(places))
    records = concat(movable, EVENTS)
    arriving = take(records, row_of[verdict.arriving])

    private = {layout.LEDGER: verdict.ledger, layout.HIDDEN: take(records, row_of[verdict.hidden])}
    changed = {table: rows for table, rows in private.items() if not rows.equals(old[table])}
    for table in (layout.DOCUMENTS, layout.MENTIONS, *([layout.TEXTS] if task.keep_text else [])):
        rows = _replace(old[table], pmid[verdict.leaving], events.to_rows(arriving, table))
        if rows is not None:
            changed[table] = rows
    return changed


def _take_back(old: dict[str, pa.Table], pmids: Array) -> pa.Table:
    if not len(pmids):
        return concat([], EVENTS)
    tables = [old[table] for table in (layout.DOCUMENTS, layout.MENTIONS, layout.TEXTS)]
    return events.from_rows(*(take(rows, np.flatnonzero(np.isin(to_numbers(rows["pmid"]), pmids))) for rows in tables))


def _replace(old: pa.Table, leaving: Array, new: pa.Table) -> pa.Table | None:
    """`old` without the PMIDs in `leaving` and with the rows of `new`; None if that comes to the same."""
    old_pmids = to_numbers(old["pmid"])
    leaves = np.isin(old_pmids, leaving)
    if take(old, np.flatnonzero(leaves)).equals(new):
        return None
    kept = np.append(np.flatnonzero(~leaves), len(old) + np.arange(len(new)))
    pmids = np.append(old_pmids, to_numbers(new["pmid"]))[kept]
    return take(concat([old, new], old.schema), kept[np.argsort(pmids, kind="stable")])


def _count(verdict: Verdict, pmid: Array, merged: Merged) -> None:
    revised = int(np.isin(pmid[verdict.leaving], pmid[verdict.arriving]).sum())
    merged.counts.update(
        added=len(verdict.arriving) - revised,
        revised=revised,
        removed=len(verdict.leaving) - revised,
        unknown_deletions=verdict.unknown_deletions,
    )
    rank = to_numbers(verdict.keys["rank"])
    for rows, sign in ((verdict.arriving, 1), (verdict.leaving, -1)):
        ranks, counts = np.unique(rank[rows], return_counts=True)
        merged.documents_by_rank.update(dict(zip(ranks.tolist(), (sign * counts).tolist(), strict=True)))
