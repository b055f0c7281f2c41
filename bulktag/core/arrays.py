"""Array types, and Arrow strings seen as the arrays that kernels take."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa

Array = npt.NDArray[Any]


class Strings(NamedTuple):
    """UTF-8 strings end to end: string `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: Array
    offsets: Array


def from_arrow(strings: pa.Array) -> Strings:
    """Copy an Arrow string array. Kernels compile anew for read-only arrays, so these are always writable."""
    _, offset_buffer, data_buffer = strings.buffers()
    width = np.int64 if pa.types.is_large_string(strings.type) else np.int32
    if not len(strings):
        return Strings(np.empty(0, np.uint8), np.zeros(1, np.int64))
    offsets = np.frombuffer(offset_buffer, width)[strings.offset : strings.offset + len(strings) + 1].astype(np.int64)
    data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]].copy()
    return Strings(data, offsets - offsets[0])


def from_list(strings: Iterable[str], errors: str = "replace") -> Strings:
    """By default a lone surrogate, which UTF-8 cannot hold, becomes `?`, so that offsets stay right."""
    encoded = [string.encode(errors=errors) for string in strings]
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64)
    return Strings(np.frombuffer(bytearray().join(encoded), np.uint8), offsets)


def to_arrow(strings: Strings, valid: Array | None = None) -> pa.Array:
    """As an Arrow `string` array, null where not `valid`. It shares `strings.data`."""
    buffers = [_validity(valid), pa.py_buffer(strings.offsets.astype(np.int32)), pa.py_buffer(strings.data)]
    return pa.Array.from_buffers(pa.string(), len(strings.offsets) - 1, buffers)


def numbers_to_arrow(numbers: Array, valid: Array | None = None) -> pa.Array:
    """Unlike `pa.array`, this does not import pandas, which takes longer than tagging a thousand records."""
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(numbers.dtype), len(numbers), [_validity(valid), pa.py_buffer(numbers)]
    )


def to_numbers(column: pa.Array | pa.ChunkedArray) -> Array:
    """View a column of integers or booleans that has no nulls, likewise."""
    if pa.types.is_boolean(column.type):
        return to_numbers(column.cast(pa.int8())).view(np.bool_)
    dtype = np.dtype(f"i{column.type.byte_width}")
    if not len(column):
        return np.empty(0, dtype)
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def _validity(valid: Array | None) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
