"""The rule of what is current: the last event of a (PMID, version) wins, and the highest live version is shown.

The ledger has a row for each key ever met, with the rank of the input that holds its last event. It keeps deletions
too, or a file that arrives late would bring a deleted record back.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, numbers_to_arrow, to_numbers
from bulktag.dataset import layout
from bulktag.dataset.columns import concat, take
from bulktag.dataset.schemas import SCHEMAS

_SCHEMA = SCHEMAS[layout.LEDGER]


@dataclass
class Verdict:
    """How events change a ledger. The arrays index `keys`, in order of PMID and version."""

    keys: pa.Table  # the old ledger's rows, then a row for each event
    ledger: pa.Table
    was_hidden: Array
    leaving: Array  # shown before, and not now
    covered: Array  # those of `leaving` that stay live under a higher version
    arriving: Array  # shown now, and not before
    hidden: Array
    unknown_deletions: int


def shown_rows(ledger: pa.Table) -> Array:
    """For each row, whether it is the highest live version of its PMID."""
    live = np.flatnonzero(~to_numbers(ledger["deleted"]))
    shown = np.zeros(len(ledger), np.bool_)
    shown[live[_ends_run(to_numbers(ledger["pmid"])[live])]] = True
    return shown


def judge(old: pa.Table, events: pa.Table, ranks: Array) -> Verdict:
    news = events.select(["pmid", "version", "deleted"]).append_column(_SCHEMA.field("rank"), numbers_to_arrow(ranks))
    keys = concat([old, news], _SCHEMA)
    pmid, version, deleted, rank = map(to_numbers, keys.columns)
    # The sort is stable, so position in the file decides between events of one rank.
    key = (pmid % layout.RANGE_SIZE) << 16 | version
    order = np.argsort(key << 30 | rank, kind="stable")
    ends = _ends_run(key[order])
    last = order[ends]
    ledger = take(keys, last)

    live, was_shown, shown = np.zeros((3, len(keys)), np.bool_)
    live[last] = ~deleted[last]
    was_shown[: len(old)] = shown_rows(old)
    shown[last] = shown_rows(ledger)
    only_event = ends & np.append(True, ends[:-1])
    return Verdict(
        keys,
        ledger,
        was_hidden=np.flatnonzero((~deleted & ~was_shown)[: len(old)]),
        leaving=np.flatnonzero(was_shown & ~shown),
        covered=np.flatnonzero(was_shown & ~shown & live),
        arriving=last[(shown & ~was_shown)[last]],
        hidden=last[(live & ~shown)[last]],
        unknown_deletions=int(deleted[order[only_event & (order >= len(old))]].sum()),
    )


def _ends_run(values: Array) -> Array:
    return np.append(values[1:] != values[:-1], True)[: len(values)]
