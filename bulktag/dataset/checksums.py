"""Checksums that tell whether a file has changed: its CRC-32 and its length."""

from collections.abc import Iterable
from functools import partial
from io import BufferedIOBase
from pathlib import Path

from isal.isal_zlib import crc32

_BLOCK = 1 << 20


class Checksum:
    def __init__(self) -> None:
        self.crc = self.size = 0

    def update(self, data: bytes | memoryview) -> None:
        self.crc = crc32(data, self.crc)
        self.size += len(data)

    def __str__(self) -> str:
        return f"{self.crc:08x}-{self.size}"

    def gzip_trailer(self) -> str:
        """The last eight bytes of a gzip file with this content, in hexadecimal."""
        return (self.crc | self.size % 2**32 << 32).to_bytes(8, "little").hex()


def checksum_of(blocks: Iterable[bytes | memoryview]) -> Checksum:
    checksum = Checksum()
    for block in blocks:
        checksum.update(block)
    return checksum


def stream_checksum(file: BufferedIOBase) -> Checksum:
    return checksum_of(iter(partial(file.read, _BLOCK), b""))


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return str(stream_checksum(file))


def is_intact(path: Path, checksum: str) -> bool:
    return path.is_file() and file_checksum(path) == checksum
