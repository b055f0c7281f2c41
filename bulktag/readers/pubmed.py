"""Reading a PubMed file, in whichever form it was saved, into batches of records."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from bulktag.core.errors import InputError
from bulktag.readers.fields import to_batch
from bulktag.readers.medline import is_medline, medline_fields
from bulktag.readers.pubmed_xml import is_xml, xml_fields
from bulktag.readers.records import UnreadableError
from bulktag.readers.refusals import unknown_format
from bulktag.readers.stream import peek, utf8_chunks

BATCH_RECORDS = 2000
BATCH_BYTES = 3_000_000

_INPUT_NAME = re.compile(
    r"(?!\.|~\$|readme|licen[cs]e|md5).*\.(xml|nbib|medline|txt)(\.gz)?", re.IGNORECASE | re.DOTALL
)


def is_pubmed_name(path: Path) -> bool:
    """Whether a file found in a folder is an input, going by its name alone."""
    return bool(_INPUT_NAME.fullmatch(path.name))


def read_records(file: BinaryIO, name: str) -> Iterator[pa.RecordBatch]:
    """Yield the file's records and deletions in order. It calls only `file.read`, and reads to the end.

    A fault may come after batches, so a caller should keep nothing until the last.
    """
    try:
        yield from _batches(_fields(file))
    except UnreadableError as error:
        raise InputError(f"{name} {error}") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}. Check the disk, and try again.") from None


def _fields(file: BinaryIO) -> Iterator[bytes]:
    head, chunks = peek(utf8_chunks(file))
    if is_xml(head):
        return xml_fields(chunks)
    if is_medline(head):
        return medline_fields(chunks)
    raise unknown_format(head)


def _batches(fields: Iterator[bytes]) -> Iterator[pa.RecordBatch]:
    for group in _groups(fields):
        batch = to_batch(group)
        for start in range(0, len(batch), BATCH_RECORDS):
            yield batch.slice(start, BATCH_RECORDS)


def _groups(fields: Iterator[bytes]) -> Iterator[list[bytes]]:
    group, size = [], 0
    for piece in fields:
        group.append(piece)
        size += len(piece)
        if size >= BATCH_BYTES:
            yield group
            group, size = [], 0
    yield group
