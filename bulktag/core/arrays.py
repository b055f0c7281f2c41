"""Array types, and Arrow strings seen as the arrays that kernels take."""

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


def from_list(strings: list[str]) -> Strings:
    encoded = [string.encode() for string in strings]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return Strings(np.frombuffer(bytearray().join(encoded), np.uint8), offsets)


def to_arrow(strings: Strings) -> pa.Array:
    """View as an Arrow `large_string` array, without copying."""
    buffers = [None, pa.py_buffer(strings.offsets), pa.py_buffer(strings.data)]
    return pa.Array.from_buffers(pa.large_string(), len(strings.offsets) - 1, buffers)
