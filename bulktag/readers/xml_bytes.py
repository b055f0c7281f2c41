"""Scanning the pieces of XML, for the byte filter. A `<` ends the data, and stops every scan."""

import string
import sys

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.blocks import BLOCK, as_blocks, byte_at, copy, equal, first_bit, same, within
from bulktag.core.kernels import inline

LF, BANG, SLASH, OPEN, CLOSE, QUESTION = b"\n!/<>?"
_TAB, _CR, _SPACE, _QUOTE, _HASH, _AMPERSAND, _APOSTROPHE = b"\t\r \"#&'"
_COLON, _SEMICOLON, _EQUALS, _BRACKET, _UNDERSCORE, _TILDE = b":;=]_~"
_UPPER_A, _UPPER_Z, _A, _X, _Z = b"AZaxz"
_DIGITS = np.array([int(chr(byte), 16) if chr(byte) in string.hexdigits else 16 for byte in range(256)])
_ENTITIES = {b"&amp;": "&", b"&lt;": "<", b"&gt;": ">", b"&quot;": '"', b"&apos;": "'"}
_ENTITY_NAMES, _ENTITY_LENGTHS = as_blocks(*_ENTITIES), np.array([len(name) for name in _ENTITIES])
_ENTITY_CODES = np.array([ord(character) for character in _ENTITIES.values()])
_COMMENT, _CDATA = map(as_blocks, (b"<!--", b"<![CDATA["))
_COMMENT_END, _CDATA_END, _INSTRUCTION_END = map(as_blocks, (b"-->", b"]]>", b"?>"))
CDATA_START_BYTES, CDATA_END_BYTES = len("<![CDATA["), len("]]>")


@inline
def odd_bytes(data: Array, at: int) -> int:
    """The mask of the bytes that may be at fault in text: all but white space and printable ASCII, and `&` and `]`."""
    plain: int = within(data, at, _SPACE, _TILDE) | within(data, at, _TAB, LF) | equal(data, at, _CR)
    return (plain ^ (1 << BLOCK) - 1) | equal(data, at, _AMPERSAND) | equal(data, at, _BRACKET)


@inline
def next_odd(data: Array, at: int, end: int) -> int:
    """The place of the next odd byte; `end` or more if there is none before that."""
    length = BLOCK
    while length == BLOCK and at < end:
        length = first_bit(odd_bytes(data, at))
        at += length
    return at


@inline
def find(data: Array, at: int, byte: int) -> int:
    """The place of the next `byte` or `<`."""
    while True:
        found = equal(data, at, byte) | equal(data, at, OPEN)
        if found:
            return at + int(first_bit(found))
        at += BLOCK


@inline
def skip_spaces(data: Array, at: int) -> int:
    while byte_at(data, at) <= _SPACE and byte_at(data, at) in (_SPACE, LF, _TAB, _CR):
        at += 1
    return at


@inline
def skip_name(data: Array, start: int) -> tuple[int, bool]:
    """The end of a name, and whether it is plain: up to a block of ASCII letters and colons."""
    letters = within(data, start, _A, _Z) | within(data, start, _UPPER_A, _UPPER_Z)
    at = plain_end = start + first_bit(~(letters | equal(data, start, _COLON)))
    while byte_at(data, at) > _SPACE and not (OPEN <= byte_at(data, at) <= CLOSE or byte_at(data, at) == SLASH):
        at += 1
    return at, start < at == plain_end


@inline
def skip_attributes(data: Array, at: int, names: Array, wanted: int, wanted_length: int) -> tuple[int, bool, int, int]:
    """The place of the tag's `>` or `/>`, or -1 if it is malformed; whether its names are plain and distinct; and the
    span of the value of the attribute that is named at `wanted`.
    """
    plain, seen, wanted_value, wanted_end = True, 0, 0, 0
    while byte_at(data, at) != CLOSE:
        name = skip_spaces(data, at)
        if byte_at(data, name) == CLOSE or (byte_at(data, name) == SLASH and byte_at(data, name + 1) == CLOSE):
            return name, plain, wanted_value, wanted_end
        name_end, plain_name = skip_name(data, name)
        equals = skip_spaces(data, name_end)
        if name == at or byte_at(data, equals) != _EQUALS:
            return -1, False, 0, 0
        value = skip_spaces(data, equals + 1) + 1
        quote = byte_at(data, value - 1)
        if quote != _QUOTE and quote != _APOSTROPHE:
            return -1, False, 0, 0
        at = find(data, value, quote)
        if byte_at(data, at) != quote:
            return -1, False, 0, 0
        # Two names with one signature may be the same name, which is for lxml to judge.
        length = name_end - name
        signature = 1 << ((byte_at(data, name) + 7 * length) & 63)
        plain &= plain_name & (seen & signature == 0)
        seen |= signature
        if length == wanted_length and same(data, name, names, wanted, length):
            wanted_value, wanted_end = value, at
        at += 1
    return at, plain, wanted_value, wanted_end


@inline
def is_cdata(data: Array, tag: int) -> bool:
    return same(data, tag, _CDATA, 0, CDATA_START_BYTES)


@inline
def skip_section(data: Array, tag: int, end: int) -> int:
    """The end of a comment, CDATA section or instruction; `tag` if that is still to come; -1 if it is none of them."""
    if byte_at(data, tag + 1) == QUESTION:
        at, closer, length = tag + 2, _INSTRUCTION_END, 2
    elif same(data, tag, _COMMENT, 0, 4):
        at, closer, length = tag + 4, _COMMENT_END, 3
    elif is_cdata(data, tag):
        at, closer, length = tag + CDATA_START_BYTES, _CDATA_END, CDATA_END_BYTES
    else:
        return -1
    while at < end:
        if same(data, at, closer, 0, length):
            return at + length
        at += 1
    return tag


@inline
def copy_odd_words(data: Array, at: int, end: int, out: Array, size: int) -> int:
    """Copy from each odd byte to the next space, which no character or `]]>` can span. Valid references are spared."""
    at = next_odd(data, at, end)
    while at < end:
        code, word_end = _reference(data, at) if byte_at(data, at) == _AMPERSAND else (0, at)
        if not code:
            word_end = find(data, at, _SPACE)
            size = copy(data, at, word_end, out, size) + 1
            out[size - 1] = _SPACE
        at = next_odd(data, word_end, end)
    return size


@inline
def copy_as_empty_tag(data: Array, start: int, end: int, out: Array, size: int) -> int:
    for at in range(start, end):
        # Out of its context, a prefix would be undeclared.
        out[size] = _UNDERSCORE if data[at] == _COLON else data[at]
        size += 1
    out[size], out[size + 1] = SLASH, CLOSE
    return size + 2


@inline
def copy_decoded(data: Array, at: int, end: int, out: Array, size: int) -> int:
    """Copy text with its references spelled out. What a faulty one gives does not matter: lxml will refuse it."""
    while at < end:
        stop = min(find(data, at, _AMPERSAND), end)
        at, size = stop, copy(data, at, stop, out, size)
        if at < end:
            code, at = _reference(data, at)
            size = _append_utf8(code, out, size)
    return size


@inline
def _reference(data: Array, start: int) -> tuple[int, int]:
    """The code point that a reference stands for, or 0 if it is faulty or XML forbids that one; and its end."""
    if byte_at(data, start + 1) != _HASH:
        for entity in range(len(_ENTITY_CODES)):
            if same(data, start, _ENTITY_NAMES, entity * BLOCK, _ENTITY_LENGTHS[entity]):
                return _ENTITY_CODES[entity], start + _ENTITY_LENGTHS[entity]
        return 0, start + 1
    at, base = (start + 3, 16) if byte_at(data, start + 2) == _X else (start + 2, 10)
    code = 0
    while _DIGITS[byte_at(data, at)] < base and code <= sys.maxunicode:
        at, code = at + 1, code * base + _DIGITS[byte_at(data, at)]
    allowed = _SPACE <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0xFFFF < code <= sys.maxunicode
    if byte_at(data, at) == _SEMICOLON and (allowed or code in (_TAB, LF, _CR)):
        return code, at + 1
    return 0, start + 1


@inline
def _append_utf8(code: int, out: Array, size: int) -> int:
    tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    out[size] = (0xF80 >> tail & 0xF0 if tail else 0) | code >> 6 * tail
    for place in range(1, tail + 1):
        out[size + place] = 0x80 | code >> 6 * (tail - place) & 0x3F
    return size + 1 + tail
