"""Fine tokens: a run of letters and digits, or one sign. Offsets count bytes of UTF-8 until a mention is reported."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.blocks import BLOCK, byte_at, first_bit, within
from bulktag.core.hashing import Hash, mix
from bulktag.core.intrinsics import borrow, eight_bytes
from bulktag.core.kernels import helper, inline, kernel, unsigned
from bulktag.text.characters import SIGN, SPACE, WORD, class_of, decode, spell
from bulktag.text.keys import join_shapes
from bulktag.text.vocabulary import (
    EDGE,
    FULL,
    MAX_SPELLING,
    RECENT_BITS,
    Types,
    Vocabulary,
    VocabularyFullError,
    intern,
)

HYPHEN, PERIOD, COMMA, APOSTROPHE, SLASH, OPEN, CLOSE = b"-.,'/()"
OPENING = np.isin(np.arange(256), list(b"([{"))
CLOSING = np.isin(np.arange(256), list(b")]}"))

_PADDING = np.zeros(BLOCK, np.uint8)
_BLANK = ord(" ")
_RECENT_BYTES = 16
# For each length, the masks that keep that many bytes of two numbers
_MASKS = (np.tri(_RECENT_BYTES + 1, _RECENT_BYTES, -1, np.uint8) * 255).view(np.uint64)
_NOT_ASCII = np.uint64(0x8080808080808080)
_SPREAD, _RECENT_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - RECENT_BITS)


class Tokens(NamedTuple):
    """The tokens of a batch of texts, end to end."""

    type: Array
    start: Array
    end: Array
    sign: Array  # the first byte of a sign's plain spelling; 0 for a word
    texts: Array  # the first token of each text, then the number of tokens


def tokenize(texts: Strings, vocabulary: Vocabulary) -> Tokens:
    room = len(texts.data)
    types, starts, ends = np.empty((3, room), np.int32)
    tokens = Tokens(types, starts, ends, np.empty(room, np.uint8), np.empty(len(texts.offsets), np.int32))
    padded = Strings(np.concatenate([texts.data, _PADDING]), texts.offsets)
    count = _tokenize(padded, vocabulary.types, vocabulary.recent, tokens)
    if count == FULL:
        raise VocabularyFullError
    return Tokens(types[:count], starts[:count], ends[:count], tokens.sign[:count], tokens.texts)


@helper
def _read_tokens(data: Array, at: int, stop: int, types: Types, tokens: Tokens, count: int) -> int:
    """Append the tokens between `at` and `stop` to the first `count`; return the new count, or FULL."""
    while at < stop:
        start, out, kind = at, types.used[1], WORD
        while at < stop and kind == WORD:
            code, size = decode(data, at)
            if at > start and class_of(code) != WORD:
                break
            kind = class_of(code)
            if out - types.used[1] < MAX_SPELLING:
                out = spell(data, at, code, size, types.spellings, out)
            at += size
        if kind != SPACE:
            tokens.sign[count] = types.spellings[types.used[1]] if kind == SIGN else 0
            tokens.type[count], tokens.start[count], tokens.end[count] = intern(types, out), start, at
            if tokens.type[count] == FULL:
                return FULL
            count += 1
    return count


@inline
def _word_bytes(data: Array, at: int) -> int:
    """How many of the next BLOCK bytes, from the first on, are ASCII letters and digits or not ASCII at all."""
    letters = within(data, at, 65, 90) | within(data, at, 97, 122)
    return int(first_bit(~(letters | within(data, at, 48, 57) | within(data, at, 128, 255))))


@kernel
def _tokenize(texts: Strings, types: Types, recent: Array, tokens: Tokens) -> int:
    (data, offsets), types, tokens = borrow((texts, types, tokens))
    count = 0
    for text in range(len(offsets) - 1):
        tokens.texts[text], start, stop = count, offsets[text], offsets[text + 1]
        while start < stop:
            size = _word_bytes(data, start)
            end = start + max(size, 1)
            while size == BLOCK and end < stop:
                size = _word_bytes(data, end)
                end += size
            end = min(end, stop)
            # Nearly every piece is one short ASCII token that was read a moment ago, and is known by its bytes.
            low = high = _NOT_ASCII
            if end - start <= _RECENT_BYTES:
                low = eight_bytes(data, start) & _MASKS[np.uint32(end - start), 0]
                high = eight_bytes(data, start + 8) & _MASKS[np.uint32(end - start), 1]
            entry = recent[(low + high * _SPREAD) * _SPREAD >> _RECENT_SHIFT]
            if (entry.low == low) & (entry.high == high) & (entry.type != EDGE):
                out = unsigned(count)
                tokens.type[out], tokens.sign[out] = entry.type, entry.sign
                tokens.start[out], tokens.end[out] = start, end
                count += 1
            else:
                before, count = count, _read_tokens(data, start, end, types, tokens, count)
                if count == FULL:
                    return FULL
                if count > before and not (low | high) & _NOT_ASCII:
                    entry.low, entry.high, entry.type, entry.sign = low, high, tokens.type[before], tokens.sign[before]
            start = end + (byte_at(data, end) == _BLANK)
    tokens.texts[-1] = count
    return count


@inline
def touches(tokens: Tokens, token: int) -> bool:
    """Whether `token`, which must not be the first of its text, follows the one before with no space."""
    return bool(tokens.start[unsigned(token)] == tokens.end[unsigned(token - 1)])


@inline
def span_key(facts: Array, tokens: Tokens, first: int, stop: int) -> tuple[Hash, int, int]:
    """The key of the tokens from `first` up to `stop`, mixed for a HashIndex; its length; and their shape."""
    key, length, shape = np.uint64(0), 0, 0
    for token in range(first, stop):
        if not tokens.sign[token]:
            fact = facts[tokens.type[token]]
            key = key * fact.key_factor + fact.key
            shape = join_shapes(shape, int(fact.shape)) if length else int(fact.shape)
            length += fact.key_length
    return mix(key), length, shape
