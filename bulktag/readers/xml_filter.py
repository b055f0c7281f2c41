"""The byte filter that spares lxml nine tenths of a file.

It follows the tags, and drops only what is plainly well-formed: matching tags with ASCII names, around printable ASCII
without `&` or `]`. All else goes to lxml, in two pieces of XML: `kept`, the fields of the records, to be decoded, and
`doubtful`, to be checked. So the filter knows nothing of references, UTF-8 or which characters XML allows.

The data has a `<` at `end`, which stops every scan, and a spare block behind it.
"""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.kernels import kernel
from bulktag.readers.blocks import BLOCK, borrow, copy, equal, first_bit, helper, same, within
from bulktag.readers.records import MAX_DEPTH, MAX_ODD_TAG_BYTES
from bulktag.readers.xml_paths import (
    ATTRIBUTE_LENGTH,
    CHILDREN_END,
    DROPPED,
    FIRST_CHILD,
    NAME_LENGTH,
    NAME_STRIDE,
    NAMES,
    OPENS,
    ROOT,
    STATES,
    TEXT,
)

FINE, MALFORMED, NOT_A_RECORD, TOO_DEEP, TOO_ODD = range(5)
BOUNDARY_BYTES = 12
# The most bytes that one byte of data becomes in either output.
GROWTH = 5

_TAB, _LF, _CR, _SPACE, _BANG, _QUOTE, _AMPERSAND, _APOSTROPHE, _SLASH = b"\t\n\r !\"&'/"
_COLON, _OPEN, _EQUALS, _CLOSE, _QUESTION, _BRACKET, _UNDERSCORE, _TILDE = b":<=>?]_~"
_UPPER_A, _UPPER_Z, _LOWER_A, _LOWER_Z = b"AZaz"


def _constant(text: bytes) -> Array:
    return np.frombuffer(text.ljust(BLOCK), np.uint8)


_COMMENT, _COMMENT_END, _CDATA, _CDATA_END = map(_constant, (b"<!--", b"-->", b"<![CDATA[", b"]]>"))
_INSTRUCTION_END, _EMPTY_TAG_END, _ESCAPED_CLOSE = map(_constant, (b"?>", b"/>", b"&gt;"))
# Stands for markup inside a field, so that the text on its two sides cannot form a reference or a character.
_SEAM = _constant(b"<!---->")


@kernel
def filter_records(
    data: Array, at: int, end: int, boundary: Array, kept: Array, doubtful: Array
) -> tuple[int, int, int, int]:
    """Filter the whole children of the root from `at` on. In `kept`, `boundary` and a `Field` lead each field.

    Returns the outcome, the start of the first thing not filtered, and the sizes of the two outputs.
    """
    data, boundary, kept, doubtful = borrow(data), borrow(boundary), borrow(kept), borrow(doubtful)
    names, lengths, states = np.empty((3, MAX_DEPTH), np.int64)
    depth = kept_size = doubtful_size = odd_bytes = field_depth = 0
    state = ROOT
    done = (at, 0, 0)
    while True:
        text, odd_text = at, _skip_plain(data, at, _OPEN)
        at = odd_text if data[odd_text] == _OPEN else _find(data, odd_text, _OPEN)
        if field_depth:
            kept_size = copy(data, text, at, kept, kept_size)
            kept_size = copy(_SEAM, 0, 7, kept, kept_size)
        elif odd_text < at:
            doubtful_size = copy(data, odd_text, at, doubtful, doubtful_size)
            doubtful_size = copy(_SEAM, 0, 7, doubtful, doubtful_size)
        if not depth:
            done, odd_bytes = (at, kept_size, doubtful_size), 0
        tag, sign = at, data[at + 1]
        if at == end or (sign == _SLASH and not depth):
            return (FINE, *done)

        if sign == _SLASH:
            depth -= 1
            if not same(data, tag + 2, data, names[depth], lengths[depth]):
                return (MALFORMED, *done)
            at = _skip_spaces(data, tag + 2 + lengths[depth])
            if data[at] != _CLOSE:
                return (MALFORMED, *done)
            at += 1
            state = states[depth]
            if depth < field_depth:
                field_depth = 0

        elif sign in (_BANG, _QUESTION):
            at = _special_end(data, tag, end)
            if at <= tag:
                return (FINE if at == tag else MALFORMED, *done)
            if field_depth:
                kept_size = copy(data, tag, at, kept, kept_size)
            else:
                doubtful_size = copy(data, tag, at, doubtful, doubtful_size)

        else:
            at, plain_name = _skip_name(data, tag + 1)
            length = at - tag - 1
            child = DROPPED if state == DROPPED else _child(data, tag + 1, length, state)
            at, plain_attributes, value, value_end = _skip_attributes(data, at, child)
            if at < 0:
                return (MALFORMED, *done)
            if not (plain_name and plain_attributes):
                doubtful_size = _copy_as_empty_tag(data, tag, at, doubtful, doubtful_size)
                odd_bytes += at - tag
                if odd_bytes > MAX_ODD_TAG_BYTES:
                    return (TOO_ODD, *done)
            if child != DROPPED:
                kept_size = _open_fields(data, value, value_end, child, boundary, kept, kept_size)
            elif not depth:
                return (NOT_A_RECORD, *done)
            if data[at] == _SLASH:
                at += 2
                continue
            if depth == MAX_DEPTH:
                return (TOO_DEEP, *done)
            names[depth], lengths[depth], states[depth] = tag + 1, length, state
            at, depth, state = at + 1, depth + 1, child
            if STATES[child, TEXT]:
                field_depth = depth


@kernel
def count_lines(data: Array, end: int) -> int:
    count = np.int32(0)
    for at in range(end):
        count = np.int32(count + np.int32(data[at] == _LF))
    return int(count)


@helper
def _find(data: Array, at: int, byte: int) -> int:
    """The next `byte` or `<`."""
    length = BLOCK
    while length == BLOCK:
        length = first_bit(equal(data, at, byte) | equal(data, at, _OPEN))
        at += length
    return at


@helper
def _skip_plain(data: Array, at: int, stop: int) -> int:
    while True:
        allowed = within(data, at, _SPACE, _TILDE) | within(data, at, _TAB, _LF) | equal(data, at, _CR)
        signs = equal(data, at, _OPEN) | equal(data, at, stop) | equal(data, at, _AMPERSAND) | equal(data, at, _BRACKET)
        length = first_bit(~allowed | signs)
        if length < BLOCK:
            return at + length
        at += BLOCK


@helper
def _skip_spaces(data: Array, at: int) -> int:
    while data[at] <= _SPACE and data[at] in (_SPACE, _LF, _TAB, _CR):
        at += 1
    return at


@helper
def _skip_name(data: Array, start: int) -> tuple[int, bool]:
    """The end of a name, and whether it is plain."""
    letters = within(data, start, _LOWER_A, _LOWER_Z) | within(data, start, _UPPER_A, _UPPER_Z)
    at = plain_end = start + first_bit(~(letters | equal(data, start, _COLON)))
    while data[at] > _SPACE and data[at] not in (_CLOSE, _EQUALS, _SLASH, _OPEN):
        at += 1
    return at, start < at == plain_end


@helper
def _child(data: Array, name: int, length: int, state: int) -> int:
    for child in range(STATES[state, FIRST_CHILD], STATES[state, CHILDREN_END]):
        if STATES[child, NAME_LENGTH] == length and same(data, name, NAMES, child * NAME_STRIDE, length):
            return child
    return DROPPED


@helper
def _skip_attributes(data: Array, at: int, state: int) -> tuple[int, bool, int, int]:
    """The tag's `>` or `/>` (-1 if it is malformed), whether all is plain, and the span of the value `state` wants."""
    plain, seen, wanted, wanted_end = True, 0, 0, 0
    while data[at] != _CLOSE:
        name = _skip_spaces(data, at)
        if data[name] == _CLOSE or (data[name] == _SLASH and data[name + 1] == _CLOSE):
            return name, plain, wanted, wanted_end
        name_end, plain_name = _skip_name(data, name)
        equals = _skip_spaces(data, name_end)
        if name == at or data[equals] != _EQUALS:
            return -1, False, 0, 0
        value = _skip_spaces(data, equals + 1) + 1
        quote = data[value - 1]
        if quote not in (_QUOTE, _APOSTROPHE):
            return -1, False, 0, 0
        at = _skip_plain(data, value, quote)
        # Two names with one signature may be the same name, which is for lxml to judge.
        length = name_end - name
        signature = 1 << ((data[name] + 7 * length) & 63)
        plain &= plain_name & (data[at] == quote) & (seen & signature == 0)
        seen |= signature
        if data[at] != quote:
            at = _find(data, at, quote)
            if data[at] != quote:
                return -1, False, 0, 0
        if STATES[state, ATTRIBUTE_LENGTH] == length and same(data, name, NAMES, state * NAME_STRIDE + BLOCK, length):
            wanted, wanted_end = value, at
        at += 1
    return at, plain, wanted, wanted_end


@helper
def _special_end(data: Array, tag: int, end: int) -> int:
    """The end of a comment, CDATA section or instruction; `tag` if that is still to come; -1 if it is none of them."""
    if data[tag + 1] == _QUESTION:
        at, closer, length = tag + 2, _INSTRUCTION_END, 2
    elif same(data, tag, _COMMENT, 0, 4):
        at, closer, length = tag + 4, _COMMENT_END, 3
    elif same(data, tag, _CDATA, 0, 9):
        at, closer, length = tag + 9, _CDATA_END, 3
    else:
        return -1
    while at < end:
        if same(data, at, closer, 0, length):
            return at + length
        at += 1
    return tag


@helper
def _copy_as_empty_tag(data: Array, start: int, end: int, out: Array, size: int) -> int:
    for at in range(start, end):
        # Out of its context, a prefix would be undeclared.
        out[size] = _UNDERSCORE if data[at] == _COLON else data[at]
        size += 1
    return copy(_EMPTY_TAG_END, 0, 2, out, size)


@helper
def _open_fields(data: Array, value: int, value_end: int, state: int, boundary: Array, out: Array, size: int) -> int:
    for column in (OPENS, TEXT):
        if STATES[state, column]:
            size = copy(boundary, 0, BOUNDARY_BYTES, out, size) + 1
            out[size - 1] = STATES[state, column]
        if column == OPENS:
            for at in range(value, value_end):
                # Unlike text, an attribute may hold "]]>".
                escape = data[at] == _CLOSE
                size = copy(_ESCAPED_CLOSE, 0, 4, out, size) if escape else copy(data, at, at + 1, out, size)
    return size
