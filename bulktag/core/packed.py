"""Gzip is told by a file's content, since users rename files."""

from io import BufferedIOBase, BufferedReader
from typing import Any

from isal import igzip, isal_zlib

GZIP_MAGIC = b"\x1f\x8b"
BAD_GZIP: tuple[Any, ...] = (EOFError, igzip.BadGzipFile, isal_zlib.error)


def unpacked(file: BufferedReader) -> BufferedIOBase:
    return igzip.open(file) if file.peek(2).startswith(GZIP_MAGIC) else file
