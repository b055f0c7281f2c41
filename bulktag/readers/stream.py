"""The bytes of a file as chunks of UTF-8, inflated and transcoded as its content calls for."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

from isal import igzip

from bulktag.core.packed import BAD_GZIP, GZIP_MAGIC
from bulktag.readers.records import DOWNLOAD_AGAIN, FREELY_INFLATED_BYTES, MAX_INFLATION, UnreadableError

CHUNK_BYTES = 1 << 20

_HEAD_BYTES = 4096
_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([A-Za-z][\w.-]*)""")


def utf8_chunks(file: BinaryIO) -> Iterator[bytes]:
    head, chunks = peek(iter(partial(file.read, CHUNK_BYTES), b""))
    if head.startswith(GZIP_MAGIC):
        head, chunks = peek(_inflate(_ChunkFile(chunks)))
    # A byte order mark outranks the declaration, which Windows leaves as it was when it saves as UTF-16.
    encoding = "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else declared_encoding(head)
    return chunks if encoding == "utf-8" else _transcode(chunks, encoding)


def peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """The first few thousand bytes, and all the chunks again."""
    first = b""
    while len(first) < _HEAD_BYTES and (chunk := next(chunks, b"")):
        first += chunk
    return first[:_HEAD_BYTES], chain([first] if first else [], chunks)


class _ChunkFile(io.RawIOBase):
    """Chunks as the file that igzip needs. It counts what was read."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")
        self.bytes_read = 0

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        self.bytes_read += size
        return size


def _inflate(packed: _ChunkFile) -> Iterator[bytes]:
    size = 0
    try:
        with igzip.IGzipFile(fileobj=packed, mode="rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                size += len(chunk)
                if size > max(FREELY_INFLATED_BYTES, MAX_INFLATION * packed.bytes_read):
                    raise UnreadableError(
                        f"inflates to over {MAX_INFLATION} times its size, which no PubMed file does. "
                        "If you trust it, unpack it first."
                    )
                yield chunk
    except EOFError:
        raise UnreadableError(f"is cut short: its gzip data ends early. {DOWNLOAD_AGAIN}") from None
    except BAD_GZIP as error:
        raise UnreadableError(f"has damaged gzip data ({error}). {DOWNLOAD_AGAIN}") from None


def declared_encoding(head: bytes) -> str:
    declaration = _DECLARATION.match(head)
    return declaration[1].decode().lower() if declaration else "utf-8"


def _transcode(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        # Unlike the codec registry, str.encode admits only encodings of text, so not "zip" or "hex".
        "<".encode(encoding)
        yield from map(str.encode, codecs.iterdecode(chunks, encoding))
    except LookupError:
        raise UnreadableError(f"declares the unknown encoding {encoding}. Save it as UTF-8.") from None
    except UnicodeError:
        raise UnreadableError(f"is marked as {encoding} but is not valid as such. {DOWNLOAD_AGAIN}") from None
