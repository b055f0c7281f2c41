"""Events, each a record with its mentions or a deletion, to and from the rows of the tables."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.arrays import Array, numbers_to_arrow, to_numbers
from bulktag.dataset import layout
from bulktag.dataset.schemas import EVENTS, MENTION, SCHEMAS


def from_records(records: pa.RecordBatch, mentions: pa.Table, keep_text: bool) -> pa.Table:
    """Join a reader's batch with what the tagger found in it."""
    return _table(
        EVENTS,
        records,
        has_abstract=pc.binary_length(records["abstract"]).cast(pa.bool_()),
        abstract=records["abstract"] if keep_text else _blanks(len(records)),
        mentions=_nest(mentions, np.bincount(to_numbers(mentions["index"]), minlength=len(records))),
    )


def from_rows(documents: pa.Table, mentions: pa.Table, texts: pa.Table) -> pa.Table:
    """The inverse of `to_rows`."""
    return _table(
        EVENTS,
        documents,
        deleted=numbers_to_arrow(np.zeros(len(documents), np.int8)),
        abstract=texts["abstract"] if len(texts) else _blanks(len(documents)),
        mentions=_nest(mentions, to_numbers(documents["mention_count"])),
    )


def to_rows(events: pa.Table, table: str) -> pa.Table:
    """What live `events` put into one of the public tables."""
    schema = SCHEMAS[table]
    if not len(events):
        return pa.Table.from_batches([], schema)
    counted, mentions = flatten(events)
    if table != layout.MENTIONS:
        return _table(schema, counted)
    owners = numbers_to_arrow(np.repeat(np.arange(len(events)), to_numbers(counted["mention_count"])))
    return _table(schema, mentions, pmid=events["pmid"].take(owners), year=events["year"].take(owners))


def flatten(events: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The events with a count in place of their mentions, and the mentions."""
    counted = events.drop_columns("mentions").append_column("mention_count", pc.list_value_length(events["mentions"]))
    return counted, pa.Table.from_arrays(pc.list_flatten(events["mentions"]).flatten(), schema=pa.schema(MENTION))


def unflatten(counted: pa.Table, mentions: pa.Table, schema: pa.Schema) -> pa.Table:
    return _table(schema, counted, mentions=_nest(mentions, to_numbers(counted["mention_count"])))


def _table(schema: pa.Schema, rows: pa.Table | pa.RecordBatch, **columns: pa.Array) -> pa.Table:
    chosen = [columns[name] if name in columns else rows[name] for name in schema.names]
    return pa.Table.from_arrays(chosen, schema=schema)


def _nest(mentions: pa.Table, counts: Array) -> pa.Array:
    columns = [mentions[field.name].cast(field.type) for field in MENTION]
    flat = [column.combine_chunks() if len(column) else pa.nulls(0, column.type) for column in columns]
    offsets = numbers_to_arrow(np.append(0, np.cumsum(counts)).astype(np.int32))
    values = pa.StructArray.from_arrays(flat, fields=list(MENTION))
    return pa.ListArray.from_arrays(offsets, values, EVENTS.field("mentions").type)


def _blanks(count: int) -> pa.Array:
    return pa.Array.from_buffers(pa.string(), count, [None, pa.py_buffer(bytes(4 * count + 4)), pa.py_buffer(b"")])
