"""Turning the columns of a source into rows of names."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.errors import InputError
from bulktag.lexicon.names import NAME_SCHEMA, Kind
from bulktag.readers.textfile import abridged


def name_batch(columns: Sequence[tuple[Kind, pa.Array]], **ids: pa.Array) -> pa.RecordBatch:
    """A row for each name in `columns` (of strings, or of lists of them), with the `ids` of the row it stood in."""
    names, kinds, owners = [], [], []
    for kind, column in columns:
        is_list = pa.types.is_list(column.type)
        owner = pc.list_parent_indices(column).to_numpy() if is_list else np.arange(len(column))
        trimmed = pc.utf8_trim_whitespace(column.flatten() if is_list else column)
        present = pc.indices_nonzero(pc.and_(pc.not_equal(trimmed, ""), pc.not_equal(trimmed, "-"))).to_numpy()
        names.append(trimmed.take(present))
        kinds.append(np.full(len(present), kind, np.uint8))
        owners.append(owner[present])
    order = np.argsort(np.concatenate(owners), kind="stable")
    rows = np.concatenate(owners)[order]
    arrays = {field: values.take(rows) for field, values in ids.items()}
    arrays |= {"name": pa.concat_arrays(names).take(order), "kind": pa.array(np.concatenate(kinds)[order])}
    fields = [arrays[field.name] if field.name in arrays else pa.nulls(len(rows), field.type) for field in NAME_SCHEMA]
    return pa.record_batch(fields, schema=NAME_SCHEMA)


def leave_out(columns: list[pa.Array], unwanted: pa.Array, reason: str, left_out: Counter[str]) -> list[pa.Array]:
    if not unwanted.true_count:
        return columns
    left_out[reason] += unwanted.true_count
    return [column.filter(pc.invert(unwanted)) for column in columns]


def null_if_empty(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells, ""), None, cells)


def numbers(path: Path, cells: pa.Array, field: str) -> pa.Array:
    """The cells of an ID column, as the integers of `field` in the schema. pandas saves 7 as `7.0`."""
    try:
        return null_if_empty(pc.utf8_trim_whitespace(cells)).cast(pa.float64()).cast(NAME_SCHEMA.field(field).type)
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{path}: a {field} is not a whole number ({abridged(error)}). Use the file as it was published."
        ) from None
