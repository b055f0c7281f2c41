"""The byte filter that spares lxml nearly all of a file.

It follows the tags and copies out the fields. It vouches only for what is plainly well-formed: matching tags with plain
names, around printable ASCII and character references. Every other word, tag and section goes to `doubtful`, a piece of
XML for lxml to judge. So the filter need not know the rules for names, UTF-8, comments or instructions.

The data has a `<` at `end`, and two spare blocks behind it.
"""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.blocks import BLOCK, byte_at, copy, count_bits, equal, first_bit, list_bits, same
from bulktag.core.intrinsics import borrow
from bulktag.core.kernels import inline, kernel
from bulktag.readers import xml_bytes as xml
from bulktag.readers import xml_paths as paths
from bulktag.readers.fields import SEPARATOR
from bulktag.readers.records import MAX_DEPTH, MAX_ODD_TAG_BYTES
from bulktag.readers.xml_paths import DROPPED, NAME_STRIDE, NAMES, STATES

FINE, MALFORMED, NOT_A_RECORD, TOO_DEEP, TOO_ODD = range(5)
# PubMed has one tag in a block, and seldom more than this.
_TAGS_IN_A_BLOCK = 3
_SEPARATOR = ord(SEPARATOR)


class ByteFilter:
    """It keeps its working memory from call to call, as fresh pages are dear."""

    def __init__(self) -> None:
        self._reserve(0)

    def run(self, data: Array, at: int, end: int) -> tuple[int, int, bytes, bytes]:
        """Filter the whole children of the root that lie between `at` and `end`.

        Returns the outcome, the start of the first thing not filtered, the fields and the doubtful XML.
        """
        if (room := end - at + 2 * BLOCK) > len(self._tags):
            self._reserve(room + room // 4)
        count = _find_tags(data, at, end, self._tags, self._odd)
        outcome, stop, *sizes = _follow_tags(data, at, end, self._tags, self._odd, self._fields, self._doubtful)
        self._odd[: count + 1] = False
        return outcome, stop, self._fields[: sizes[0]].tobytes(), self._doubtful[: sizes[1]].tobytes()

    def _reserve(self, room: int) -> None:
        self._tags, self._odd = np.empty(room, np.int32), np.zeros(room, np.bool_)
        self._fields, self._doubtful = np.empty(room, np.uint8), np.empty(2 * room, np.uint8)


@kernel
def _find_tags(data: Array, start: int, end: int, tags: Array, odd: Array) -> int:
    """List and count the `<` signs, and mark each that has an odd byte between it and the one before.

    With these known ahead, the processor can work on several tags at once.
    """
    data, tags, count = borrow(data), borrow(tags), 0
    for at in range(start, end + 1, BLOCK):
        found, odd_found = equal(data, at, xml.OPEN), xml.odd_bytes(data, at)
        list_bits(found, at, tags, count, _TAGS_IN_A_BLOCK)
        while odd_found:
            odd[count + count_bits(found & (1 << first_bit(odd_found)) - 1)] = True
            odd_found &= odd_found - 1
        count += count_bits(found)
    return count


@kernel
def _follow_tags(
    data: Array, at: int, end: int, tags: Array, odd: Array, fields: Array, doubtful: Array
) -> tuple[int, int, int, int]:
    """Each turn takes one text and the tag behind it. `done` is where the last whole record ended."""
    data, fields, doubtful = borrow(data), borrow(fields), borrow(doubtful)
    # For each open element: the place and length of its name, and its parent's state.
    stack = np.empty((MAX_DEPTH, 3), np.int64)
    index = depth = field_depth = fields_size = doubtful_size = odd_tag_bytes = 0
    state = paths.ROOT
    done = (at, 0, 0)
    while True:
        tag = int(np.int64(tags[np.uintp(index)]))
        if odd[np.uintp(index)]:
            doubtful_size = xml.copy_odd_words(data, at, tag, doubtful, doubtful_size)
        if field_depth:
            fields_size = xml.copy_decoded(data, at, tag, fields, fields_size)
        index += 1
        sign = byte_at(data, tag + 1)
        if not depth:
            done, odd_tag_bytes = (tag, fields_size, doubtful_size), 0
            if sign == xml.SLASH:
                return (FINE, *done)
        if tag == end:
            return (FINE, *done)

        if sign == xml.SLASH:
            depth -= 1
            level = np.uintp(depth)
            name, length, state = stack[level, 0], stack[level, 1], stack[level, 2]
            if not same(data, tag + 2, data, name, length):
                return (MALFORMED, *done)
            at = xml.skip_spaces(data, tag + 2 + length) + 1
            if byte_at(data, at - 1) != xml.CLOSE:
                return (MALFORMED, *done)
            if depth < field_depth:
                field_depth = 0

        elif sign in (xml.BANG, xml.QUESTION):
            at = xml.skip_section(data, tag, end)
            if at <= tag:
                return (FINE if at == tag else MALFORMED, *done)
            doubtful_size = copy(data, tag, at, doubtful, doubtful_size)
            if field_depth and xml.is_cdata(data, tag):
                fields_size = copy(data, tag + xml.CDATA_START_BYTES, at - xml.CDATA_END_BYTES, fields, fields_size)
            while tags[index] < at:
                index += 1

        else:
            at, plain_name = xml.skip_name(data, tag + 1)
            length = at - tag - 1
            child = DROPPED if state == DROPPED else _child(data, tag + 1, length, state)
            at, plain, value, value_end = xml.skip_attributes(
                data, at, NAMES, child * NAME_STRIDE + BLOCK, STATES[np.uintp(child), paths.ATTRIBUTE_LENGTH]
            )
            if at < 0:
                return (MALFORMED, *done)
            if not (plain_name and plain) or (odd[np.uintp(index)] and xml.next_odd(data, tag, at) < at):
                doubtful_size = xml.copy_as_empty_tag(data, tag, at, doubtful, doubtful_size)
                odd_tag_bytes += at - tag
                if odd_tag_bytes > MAX_ODD_TAG_BYTES:
                    return (TOO_ODD, *done)
            if child != DROPPED:
                fields_size = _start_field(STATES[child, paths.OPENS], fields, fields_size)
                fields_size = xml.copy_decoded(data, value, value_end, fields, fields_size)
                fields_size = _start_field(STATES[child, paths.TEXT], fields, fields_size)
                if STATES[child, paths.TEXT] and byte_at(data, at) != xml.SLASH:
                    field_depth = depth + 1
            elif not depth:
                return (NOT_A_RECORD, *done)
            if byte_at(data, at) == xml.SLASH:
                at += 2
            elif depth == MAX_DEPTH:
                return (TOO_DEEP, *done)
            else:
                level = np.uintp(depth)
                stack[level, 0], stack[level, 1], stack[level, 2] = tag + 1, length, state
                at, depth, state = at + 1, depth + 1, child


@inline
def _child(data: Array, name: int, length: int, state: int) -> int:
    for child in range(STATES[state, paths.FIRST_CHILD], STATES[state, paths.CHILDREN_END]):
        if STATES[child, paths.NAME_LENGTH] == length and same(data, name, NAMES, child * NAME_STRIDE, length):
            return child
    return DROPPED


@inline
def _start_field(kind: int, fields: Array, size: int) -> int:
    fields[size], fields[size + 1] = _SEPARATOR, kind
    return size + 2 if kind else size
