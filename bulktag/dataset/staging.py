"""Staged events: files of pieces, from which a merge can take one range of PMIDs without reading the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bulktag.core.arrays import Array, numbers_to_arrow, to_numbers
from bulktag.core.files import atomic_write
from bulktag.dataset import layout, state
from bulktag.dataset.checksums import Checksum
from bulktag.dataset.columns import between, concat, take
from bulktag.dataset.events import flatten, unflatten
from bulktag.dataset.parts import REPETITIVE
from bulktag.dataset.receipts import Piece, Receipt
from bulktag.dataset.schemas import EVENTS

LEFT_OUT = -1

# Several small inputs may share a staged file; `slot` tells them apart.
_SLOT = pa.field("slot", pa.int32(), nullable=False)
_STAGED = EVENTS.append(_SLOT)
_SORTED_BYTES = 20 << 20
_PIECE_ROWS = 8192
# Parquet takes two thirds of the room of Arrow's own format, but a millisecond a piece more.
_PARQUET_ROWS = 400


@dataclass
class Staged:
    """What one staged file holds for one range."""

    path: Path
    ranks: list[int]  # by slot
    pieces: list[Piece]


def stage(work: Path, receipt: Receipt, batches: Iterable[tuple[pa.Table, Array]]) -> None:
    """Write `batches` of events with their slots, then complete the receipt and save it."""
    written = Checksum()
    with atomic_write(work / receipt.events_file) as file:
        for events in _pieces(batches):
            blobs, pmids = _encode(events), to_numbers(events["pmid"])
            sizes = list(map(len, blobs))
            receipt.pieces.append(Piece(int(pmids[0]), int(pmids[-1]), events.nbytes, written.size, sizes))
            for blob in blobs:
                file.write(blob)
                written.update(blob)
    receipt.checksum = str(written)
    state.save(work / receipt.own_file, receipt)


def read_events(staged: Iterable[Staged], pmids: range) -> tuple[pa.Table, Array]:
    """The events for `pmids`, and the rank of each. Those of one PMID and one input keep their order."""
    tables, ranks = [], [np.empty(0, np.int32)]
    for source in staged:
        slot_ranks = np.array(source.ranks, np.int32)
        for piece in source.pieces:
            if piece.first < pmids.stop and piece.last >= pmids.start:
                with source.path.open("rb") as file:
                    file.seek(piece.offset)
                    events = between(_decode(*map(file.read, piece.sizes)), pmids)
                rank = slot_ranks[to_numbers(events["slot"])]
                wanted = np.flatnonzero(rank != LEFT_OUT)
                tables.append(take(events.drop_columns("slot"), wanted))
                ranks.append(rank[wanted])
    return concat(tables, EVENTS), np.concatenate(ranks)


def _pieces(batches: Iterable[tuple[pa.Table, Array]]) -> Iterator[pa.Table]:
    """Gathers batches before it cuts them, so that an update scattered over all of PubMed makes few pieces."""
    held, size = [], 0
    for events, slots in batches:
        held.append(events.append_column(_SLOT, numbers_to_arrow(slots.astype(np.int32))))
        size += events.nbytes
        if size >= _SORTED_BYTES:
            yield from _cut(pa.concat_tables(held))
            held, size = [], 0
    if held:
        yield from _cut(pa.concat_tables(held))


def _cut(events: pa.Table) -> Iterator[pa.Table]:
    pmids = to_numbers(events["pmid"])
    order = np.argsort(pmids, kind="stable")
    events = take(events, order)
    edges = np.flatnonzero(np.diff(pmids[order] // layout.RANGE_SIZE)) + 1
    for range_first, range_end in pairwise([0, *edges.tolist(), len(events)]):
        for first in range(range_first, range_end, _PIECE_ROWS):
            yield events.slice(first, min(_PIECE_ROWS, range_end - first))


def _encode(events: pa.Table) -> list[pa.Buffer]:
    if len(events) >= _PARQUET_ROWS:
        return list(map(_as_parquet, flatten(events)))
    (batch,) = events.combine_chunks().to_batches()
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        stream.write(batch.serialize())
    return [sink.getvalue()]


def _decode(*blobs: bytes) -> pa.Table:
    if len(blobs) > 1:
        counted, mentions = (pq.ParquetFile(pa.BufferReader(blob)).read(use_threads=False) for blob in blobs)
        return unflatten(counted, mentions, _STAGED)
    message = pa.CompressedInputStream(pa.BufferReader(blobs[0]), "zstd").read()
    return pa.Table.from_batches([pa.ipc.read_record_batch(pa.py_buffer(message), _STAGED)])


def _as_parquet(rows: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pq.write_table(
        rows, sink, compression="zstd", use_dictionary=REPETITIVE, write_statistics=False, store_schema=False
    )
    return sink.getvalue()
