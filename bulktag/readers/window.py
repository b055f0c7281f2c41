"""A window that slides over a file, in one buffer that kernels can read."""

import re
from collections.abc import Iterator

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.blocks import BLOCK, count_byte
from bulktag.readers.records import MAX_RECORD_BYTES, UnreadableError

_SPARE_BYTES = 2 * BLOCK
MAX_MATCH_BYTES = 100_000


class Window:
    """The part of the file in hand: `data[at:end]` is yet to be read."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._lines_before = 0
        self.data = bytearray(_SPARE_BYTES)
        self.at = self.end = 0

    @property
    def array(self) -> Array:
        return np.frombuffer(self.data, np.uint8)

    @property
    def line(self) -> int:
        return self._lines_before + count_byte(self.array, self.at, ord("\n")) + 1

    def head(self) -> bytes:
        return bytes(self.data[self.at : min(self.end, self.at + 2000)])

    def extend(self) -> bool:
        """Let go of what was read and take the next chunk, if there is one."""
        if self.end - self.at > MAX_RECORD_BYTES:
            raise UnreadableError.oversized(self.line)
        if chunk := next(self._chunks, b""):
            self._lines_before = self.line - 1
            rest = self.data[self.at : self.end]
            self.at, self.end = 0, len(rest) + len(chunk)
            if len(self.data) < self.end + _SPARE_BYTES:
                self.data = bytearray(self.end + self.end // 4 + _SPARE_BYTES)
            view = memoryview(self.data)
            view[: len(rest)], view[len(rest) : self.end] = rest, chunk
        return bool(chunk)

    def match(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        """Match something short at `at`."""
        while self.end - self.at < MAX_MATCH_BYTES and self.extend():
            pass
        return pattern.match(self.data, self.at, min(self.end, self.at + MAX_MATCH_BYTES))
