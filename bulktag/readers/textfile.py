"""Opening a user's text file, however it was saved."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from bulktag.core.errors import InputError, RefusedError
from bulktag.core.packed import BAD_GZIP, unpacked
from bulktag.readers.records import FREELY_INFLATED_BYTES, MAX_INFLATION

MAX_LINE = 1 << 24
_BLOCK = 1 << 22


def as_text(binary: Any) -> TextIO:
    """Decode a buffered stream of UTF-8, UTF-16 or UTF-32, with or without a BOM. Line ends stay as they are."""
    return io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)[:4]), newline="")


@contextmanager
def _open_text(path: Path) -> Iterator[TextIO]:
    """Open a file, gzipped or not. Whatever goes wrong with its bytes becomes an `InputError`."""
    if not path.is_file():
        cause = "a folder or a pipe, not a file" if path.exists() else "no such file"
        raise RefusedError(f"{path}: {cause}. Give the path of a file.")
    try:
        with path.open("rb") as file, as_text(unpacked(file)) as text:
            yield text
    except UnicodeError:
        raise InputError(f'{path}: not UTF-8 or UTF-16 text. Save it as UTF-8 ("CSV UTF-8" in Excel).') from None
    except BAD_GZIP:
        raise InputError(f"{path}: this gzip file is damaged or cut short. Download it again.") from None


def blocks(path: Path, skipped_lines: int = 0) -> Iterator[str]:
    """A few megabytes at a time, in whole lines."""
    with _open_text(path) as file:
        size = sum(len(file.readline()) for _ in range(skipped_lines))
        while block := file.read(_BLOCK):
            room = MAX_LINE - (len(block) - 1 - max(block.rfind("\n"), block.rfind("\r")))
            rest = file.readline(room + len("\r\n"))
            if len(rest.rstrip("\r\n")) > room:
                raise InputError(f"{path}: a line is longer than {MAX_LINE:,} characters. Break it up.")
            size += len(block) + len(rest)
            if size > max(FREELY_INFLATED_BYTES, MAX_INFLATION * os.lseek(file.fileno(), 0, os.SEEK_CUR)):
                raise InputError(
                    f"{path}: inflates to over {MAX_INFLATION} times its size. If you trust it, unpack it."
                )
            yield block + rest


def split_lines(block: str) -> pa.Array:
    """The lines of a block, without their ends."""
    if "\r" in block:
        block = block.replace("\r\n", "\n").replace("\r", "\n")
    lines = pc.split_pattern(pa.array([block]), "\n").flatten()
    return lines[:-1] if block.endswith("\n") else lines


def line_batches(path: Path) -> Iterator[pa.Array]:
    return map(split_lines, blocks(path))


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    return enumerate((line for batch in line_batches(path) for line in batch.to_pylist()), 1)


def first_lines(path: Path, count: int = 100) -> list[str]:
    """Enough of a file to tell its format by."""
    block = next(blocks(path), "")
    if block.count("\0", 0, 1000) > 1:  # exports leave the odd NUL in text; binary formats open with many
        raise InputError(f"{path}: not a text file. Unpack it, or save it as text, CSV or TSV.")
    return list(split_lines(block)[:count].to_pylist())


def abridged(text: object, width: int = 400) -> str:
    """For a message that quotes from a file: both ends of a long text."""
    text = str(text)
    return text if len(text) <= width else f"{text[: width // 2]} ... {text[-width // 2 :]}"
