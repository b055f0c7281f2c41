"""The container of models and lexicons: a pickle of plain data, followed by its arrays.

The pickle may name no class or function, so a file cannot run code. The arrays are mapped, not read, so opening is
quick and workers share their memory.
"""

import io
import math
import mmap
import pickle
import pickletools
import struct
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from isal.isal_zlib import crc32

from bulktag.core.arrays import Array
from bulktag.core.errors import RefusedError
from bulktag.core.files import atomic_write
from bulktag.core.plain_data import from_plain, to_plain

Content = TypeVar("Content")

_MAGIC = b"bulktag\0"
_HEADER = struct.Struct("<8s8sIIQ")  # magic, kind, format version, CRC-32 of all that follows, size of the pickle
_ALIGNMENT = 64
_MOST_TUPLES = 10_000  # a file has two for each array


def _padding(size: int) -> int:
    return -size % _ALIGNMENT


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self.fast = True  # no memo, so that equal data gives equal bytes
        self.arrays: list[Array] = []
        self.size = 0

    def persistent_id(self, value: object) -> tuple[str, tuple[int, ...], int] | None:
        if not isinstance(value, np.ndarray):
            return None
        offset = self.size
        self.arrays.append(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
        self.size += value.nbytes + _padding(value.nbytes)
        return value.dtype.str, value.shape, offset

    def reducer_override(self, value: object) -> Any:
        raise TypeError(f"{type(value).__name__} is not plain data")


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: memoryview, arrays: memoryview) -> None:
        # Python's unpickler takes as much memory as an index into its memo asks for, and crashes on deep tuples.
        steps = Counter(step.name.rstrip("123") for step, _, _ in pickletools.genops(bytes(pickled)))
        if steps.keys() & {"PUT", "BINPUT", "LONG_BINPUT", "MEMOIZE", "DUP"} or steps["TUPLE"] > _MOST_TUPLES:
            raise pickle.UnpicklingError("it holds shared or deeply nested data")
        super().__init__(io.BytesIO(pickled))
        self.arrays = arrays

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it refers to the code {module}.{name}")

    def persistent_load(self, reference: Any) -> Array:
        dtype, shape, offset = reference
        if np.dtype(dtype).kind not in "biuf":
            raise pickle.UnpicklingError("it holds an array of something other than numbers")
        array: Array = np.frombuffer(self.arrays, dtype, math.prod(shape), offset).reshape(shape)
        return array


def save(path: Path, kind: str, version: int, content: object) -> None:
    pickled = io.BytesIO()
    pickler = _Pickler(pickled)
    pickler.dump(to_plain(content))
    pieces: list[Any] = [pickled.getvalue(), bytes(_padding(_HEADER.size + pickled.tell()))]
    for array in pickler.arrays:
        pieces += [array.data, bytes(_padding(array.nbytes))]
    checksum = 0
    for piece in pieces:
        checksum = crc32(piece, checksum)
    with atomic_write(path) as file:
        file.write(_HEADER.pack(_MAGIC, kind.encode(), version, checksum, pickled.tell()))
        file.writelines(pieces)


def load(path: Path, kind: str, version: int, content: type[Content]) -> Content:
    """Open a file of this `kind` ("model" or "lexicon") in format `version`, or refuse it."""
    try:
        with path.open("rb") as file:
            checksum, size = _read_header(file.read(_HEADER.size), path, kind, version)
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    except OSError as error:
        raise RefusedError(f"{path}: cannot open this {kind}: {error.strerror}. Check the path.") from None
    if not size or crc32(mapped[_HEADER.size :]) != checksum:
        raise RefusedError(f"{path}: this {kind} is damaged or cut short. Copy or build it again.")
    end = _HEADER.size + size
    try:
        plain = _Unpickler(mapped[_HEADER.size : end], mapped[end + _padding(end) :]).load()
        return cast(Content, from_plain(content, plain))
    except Exception as error:  # a forged pickle can raise anything
        raise RefusedError(f"{path}: not a bulktag {kind}: {error!s:.200}. Use a file that bulktag wrote.") from None


def _read_header(header: bytes, path: Path, kind: str, version: int) -> tuple[int, int]:
    magic, found_kind, found_version, checksum, size = _HEADER.unpack(header.ljust(_HEADER.size, b"\0"))
    if magic != _MAGIC or found_kind.rstrip(b"\0") != kind.encode():
        maker = "bulktag train" if kind == "model" else "bulktag lexicon build"
        raise RefusedError(f"{path}: not a bulktag {kind}. Give a file made by `{maker}`.")
    if found_version != version:
        raise RefusedError(
            f"{path}: this {kind} has format {found_version}, and this release reads format {version}. Upgrade bulktag."
        )
    return checksum, size
