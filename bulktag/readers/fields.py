"""From the fields that a reader finds to a batch of records. The rules for the text of a record live here.

Readers hand fields over as bytes: each is `SEPARATOR`, its `Field`, and its UTF-8 text.
"""

from enum import IntEnum, auto

import numpy as np
import pyarrow as pa

from bulktag.core.arrays import Array, Strings, numbers_to_arrow, to_arrow
from bulktag.core.blocks import BLOCK, copy, copy_block, count_byte, equal, first_bit, within
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import kernel
from bulktag.readers.records import DOWNLOAD_AGAIN, RECORD_SCHEMA, UnreadableError
from bulktag.text.characters import count_characters

SEPARATOR = b"\0"


class Field(IntEnum):
    """A record starts at RECORD. VERSION comes just before each PMID, and LABEL just before each part."""

    RECORD = ord("A")
    VERSION = auto()
    PMID = auto()
    DELETED_PMID = auto()
    DATE = auto()
    JOURNAL = auto()
    ISO_JOURNAL = auto()
    TITLE = auto()
    VERNACULAR_TITLE = auto()
    BOOK_TITLE = auto()
    PUBLICATION_TYPE = auto()
    LABEL = auto()
    ABSTRACT_PART = auto()
    # It starts each other abstract.
    OTHER_LANGUAGE = auto()
    OTHER_PART = auto()


_SPACE, _COLON, _ZERO, _NINE = b" :09"
_MAX_PMID_DIGITS = 12
_MAX_VERSION = np.iinfo(np.int16).max
_ABSENT = 0


def to_batch(raw: list[bytes]) -> pa.RecordBatch:
    fields = _Fields(raw)
    pmids, versions, deleted = fields.keys()
    years = _years(*fields.text, fields.first(Field.DATE))
    journals = fields.first(Field.JOURNAL, Field.ISO_JOURNAL)
    titles = fields.first(Field.TITLE, Field.VERNACULAR_TITLE, Field.BOOK_TITLE)
    types = fields.filled(Field.PUBLICATION_TYPE)
    abstracts, labels = fields.abstracts()
    columns = [
        numbers_to_arrow(pmids),
        numbers_to_arrow(versions.astype(np.int16)),
        pa.Array.from_buffers(pa.bool_(), len(deleted), [None, pa.py_buffer(np.packbits(deleted, bitorder="little"))]),
        numbers_to_arrow(years, valid=years > 0),
        fields.strings(journals, valid=journals != _ABSENT),
        fields.strings(titles),
        abstracts,
        _lists(fields.bounds(types), fields.strings(types)),
        labels,
    ]
    return pa.RecordBatch.from_arrays(columns, schema=RECORD_SCHEMA)


class _Fields:
    """Fields are known by their index. Field 0 is empty, and stands for an absent one."""

    def __init__(self, raw: list[bytes]) -> None:
        padded = np.frombuffer(bytearray().join((SEPARATOR * 2, *raw, SEPARATOR * BLOCK * 2)), np.uint8)
        count = count_byte(padded, len(padded) - 2 * BLOCK, ord(SEPARATOR)) - 1
        self.kinds = np.empty(count, np.uint8)
        self.text = Strings(np.empty_like(padded), np.zeros(count + 1, np.int64))
        _split(padded, self.kinds, *self.text)
        self.lengths = np.diff(self.text.offsets)
        starts = np.flatnonzero(self.are(Field.RECORD) | self.are(Field.DELETED_PMID))
        self._edges = np.append(starts, count)

    def are(self, kind: Field) -> Array:
        return np.equal(self.kinds, kind.value)

    def filled(self, kind: Field) -> Array:
        fields = np.flatnonzero(self.are(kind))
        return np.asarray(fields[self.lengths[fields] > 0])

    def bounds(self, fields: Array) -> Array:
        """Where each record's share of `fields` starts, and where the last ends."""
        return fields.searchsorted(self._edges)

    def first(self, *kinds: Field) -> Array:
        """For each record, its first field with text, of the first of `kinds` that has one."""
        return self._first_among(*map(self.filled, kinds))

    def strings(self, fields: Array, valid: Array | None = None) -> pa.Array:
        unlabelled = np.full(len(fields), _ABSENT)
        return self._joined(fields, unlabelled, np.arange(len(fields) + 1), valid)[0]

    def keys(self) -> tuple[Array, Array, Array]:
        fields = self.first(Field.PMID, Field.DELETED_PMID)
        pmids = _numbers(*self.text, fields)
        versions = np.where(self.lengths[fields - 1] > 0, _numbers(*self.text, fields - 1), 1)
        for record in np.flatnonzero((pmids < 1) | (versions < 1) | (versions > _MAX_VERSION)):
            field = fields[record]
            if pmids[record]:
                fault = f"the impossible version {self._quote(field - 1)} of PMID {pmids[record]}"
            else:
                fault = f"the impossible PMID {self._quote(field)}" if field != _ABSENT else "a record with no PMID"
                if record:
                    fault += f" after PMID {pmids[record - 1]}"
                elif len(pmids) > 1 and pmids[1]:
                    fault += f" before PMID {pmids[1]}"
            raise UnreadableError(f"has {fault}. {DOWNLOAD_AGAIN}")
        return pmids, versions, self.are(Field.DELETED_PMID)[fields]

    def abstracts(self) -> tuple[pa.Array, pa.Array]:
        """Each record's abstract, and the spans of its labels."""
        parts = self.filled(Field.ABSTRACT_PART)
        others = np.flatnonzero(self.are(Field.OTHER_LANGUAGE))
        english = self._first_among(others[(self.lengths[others] == 0) | self._spell(others, b"eng")])
        stand_ins = english[self._first_among(parts) == _ABSENT]
        other_parts = self.filled(Field.OTHER_PART)
        owners = others[others.searchsorted(other_parts) - 1]
        parts = np.sort(np.concatenate([parts, other_parts[np.isin(owners, stand_ins, kind="table")]]))

        labelled = (self.lengths[parts - 1] > 0) & ~self._spell(parts - 1, b"UNLABELLED")
        abstracts, spans = self._joined(parts, np.where(labelled, parts - 1, _ABSENT), self.bounds(parts))
        return abstracts, _lists(2 * self.bounds(parts[labelled]), numbers_to_arrow(spans))

    def _joined(self, parts: Array, labels: Array, bounds: Array, valid: Array | None = None) -> tuple[pa.Array, Array]:
        size = self.lengths[parts].sum() + self.lengths[labels].sum() + len(": ") * len(parts) + len(parts)
        joined, offsets = np.empty(size + BLOCK, np.uint8), np.zeros(len(bounds), np.int32)
        spans = np.empty(2 * np.count_nonzero(labels), np.int32)
        _join(*self.text, parts, labels, bounds, joined, offsets, spans)
        return to_arrow(Strings(joined[: offsets[-1]], offsets), valid), spans

    def _first_among(self, *choices: Array) -> Array:
        chosen = np.full(len(self._edges) - 1, _ABSENT)
        for fields in reversed(choices):
            bounds = self.bounds(fields)
            present = bounds[:-1] < bounds[1:]
            chosen[present] = fields[bounds[:-1][present]]
        return chosen

    def _spell(self, fields: Array, word: bytes) -> Array:
        """Which of `fields` hold just `word`."""
        letters = self.text.data[self.text.offsets[fields, None] + np.arange(len(word))]
        return np.asarray((self.lengths[fields] == len(word)) & (letters == list(word)).all(axis=1))

    def _quote(self, field: int) -> str:
        start, end = self.text.offsets[field : field + 2]
        return repr(self.text.data[start:end][:40].tobytes().decode(errors="replace"))


def _lists(bounds: Array, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(numbers_to_arrow(bounds.astype(np.int32)), values)


@kernel
def _split(raw: Array, kinds: Array, data: Array, offsets: Array) -> None:
    """Part the fields, trim them, and turn each run of white space into one space."""
    raw, data = borrow(raw), borrow(data)
    at = size = 0
    for field in range(len(kinds)):
        kinds[field] = raw[at + 1]
        at += 2
        while True:
            while 0 < raw[at] <= _SPACE:
                at += 1
            if not raw[at]:
                break
            if size > offsets[field]:
                data[size] = _SPACE
                size += 1
            length = BLOCK
            while length == BLOCK:
                copy_block(raw, at, data, size)
                lone_spaces = equal(raw, at, _SPACE) & ~within(raw, at + 1, 0, _SPACE)
                length = first_bit(within(raw, at, 0, _SPACE) & ~lone_spaces)
                at, size = at + length, size + length
        offsets[field + 1] = size


@kernel
def _join(
    data: Array, offsets: Array, parts: Array, labels: Array, bounds: Array, out: Array, ends: Array, spans: Array
) -> None:
    """Join each run of `parts` with spaces, each led by its label, whose span goes to `spans` in code points."""
    data, out = borrow(data), borrow(out)
    size = span = 0
    for row in range(len(bounds) - 1):
        counted, characters = size, 0
        for index in range(bounds[row], bounds[row + 1]):
            if index > bounds[row]:
                out[size] = _SPACE
                size += 1
            if labels[index] != _ABSENT:
                spans[span] = characters + count_characters(out, counted, size)
                counted = copy(data, offsets[labels[index]], offsets[labels[index] + 1], out, size)
                spans[span + 1] = spans[span] + count_characters(out, size, counted) + 1
                characters = spans[span + 1] - 1
                out[counted], out[counted + 1] = _COLON, _SPACE
                size, span = counted + 2, span + 2
            size = copy(data, offsets[parts[index]], offsets[parts[index] + 1], out, size)
        ends[row + 1] = size


@kernel
def _numbers(data: Array, offsets: Array, fields: Array) -> Array:
    """Each field as a whole number, or 0."""
    numbers = np.zeros(len(fields), np.int64)
    for row, field in enumerate(fields):
        for place, byte in enumerate(data[offsets[field] : offsets[field + 1]]):
            if place == _MAX_PMID_DIGITS or not _ZERO <= byte <= _NINE:
                numbers[row] = 0
                break
            numbers[row] = numbers[row] * 10 + byte - _ZERO
    return numbers


@kernel
def _years(data: Array, offsets: Array, fields: Array) -> Array:
    """The first four digits in a row in each field, or 0."""
    years = np.zeros(len(fields), np.int16)
    for row, field in enumerate(fields):
        year = digits = 0
        for byte in data[offsets[field] : offsets[field + 1]]:
            year, digits = (year * 10 + byte - _ZERO, digits + 1) if _ZERO <= byte <= _NINE else (0, 0)
            if digits == 4:
                years[row] = year
                break
    return years
