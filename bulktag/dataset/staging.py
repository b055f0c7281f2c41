"""Staged events: Arrow files from which a merge can take one range of PMIDs without reading the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, numbers_to_arrow
from bulktag.core.files import atomic_write
from bulktag.dataset import layout, state
from bulktag.dataset.checksums import file_checksum
from bulktag.dataset.columns import between, concat, take, to_numbers
from bulktag.dataset.receipts import Piece, Receipt
from bulktag.dataset.schemas import EVENTS

# Several small inputs may share a staged file; `slot` tells them apart.
_SLOT = pa.field("slot", pa.int32(), nullable=False)
_STAGED = EVENTS.append(_SLOT)
_SORTED_BYTES = 16 << 20
_PIECE_ROWS = 4096
LEFT_OUT = -1


@dataclass
class Staged:
    """What one staged file holds for one range."""

    path: Path
    ranks: list[int]  # by slot
    pieces: dict[int, Piece]  # by place in the file


def stage(work: Path, receipt: Receipt, batches: Iterable[tuple[pa.Table, Array]]) -> None:
    """Write `batches` of events with their slots, then complete the receipt and save it."""
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with atomic_write(work / receipt.events_file) as file, pa.ipc.new_file(file, _STAGED, options=options) as writer:
        for events in _gathered(batches):
            for piece, batch in _cut(events):
                writer.write_batch(batch)
                receipt.pieces.append(piece)
    receipt.checksum = file_checksum(work / receipt.events_file)
    state.save(work / receipt.own_file, receipt)


def read_events(staged: Iterable[Staged], pmids: range) -> tuple[pa.Table, Array]:
    """The events for `pmids`, and the rank of each. Those of one PMID and one input keep their order."""
    tables, ranks = [], [np.empty(0, np.int32)]
    for source in staged:
        places = [
            place for place, piece in source.pieces.items() if piece.first < pmids.stop and piece.last >= pmids.start
        ]
        if not places:
            continue
        slot_ranks = np.array(source.ranks, np.int32)
        with source.path.open("rb") as file:
            reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
            for place in places:
                events = between(pa.Table.from_batches([reader.get_batch(place)]), pmids)
                rank = slot_ranks[to_numbers(events["slot"])]
                wanted = np.flatnonzero(rank != LEFT_OUT)
                tables.append(take(events.drop_columns("slot"), wanted))
                ranks.append(rank[wanted])
    return concat(tables, EVENTS), np.concatenate(ranks)


def _gathered(batches: Iterable[tuple[pa.Table, Array]]) -> Iterator[pa.Table]:
    """Join batches, so that an update scattered over all of PubMed makes few pieces."""
    held, size = [], 0
    for events, slots in batches:
        held.append(events.append_column(_SLOT, numbers_to_arrow(slots.astype(np.int32))))
        size += events.nbytes
        if size >= _SORTED_BYTES:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)


def _cut(events: pa.Table) -> Iterator[tuple[Piece, pa.RecordBatch]]:
    pmids = to_numbers(events["pmid"])
    order = np.argsort(pmids, kind="stable")
    events, pmids = take(events, order), pmids[order]
    row_bytes = events.nbytes // len(events)
    edges = [0, *(np.flatnonzero(np.diff(pmids // layout.RANGE_SIZE)) + 1).tolist(), len(events)]
    for range_first, range_end in pairwise(edges):
        for first in range(range_first, range_end, _PIECE_ROWS):
            end = min(first + _PIECE_ROWS, range_end)
            (batch,) = events.slice(first, end - first).combine_chunks().to_batches()
            yield Piece(int(pmids[first]), int(pmids[end - 1]), row_bytes * len(batch)), batch
