"""Fine tokens: a run of letters and digits, or one sign. Offsets count bytes of UTF-8 until a mention is reported."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.blocks import BLOCK, count_bits, equal, list_bits, within
from bulktag.core.hashing import Hash, mix
from bulktag.core.intrinsics import eight_bytes, prefetch
from bulktag.core.kernels import helper, inline, kernel, signed, step, unsigned
from bulktag.text.characters import SIGN, SPACE, WORD, class_of, decode, spell
from bulktag.text.keys import join_shapes
from bulktag.text.vocabulary import EDGE, MAX_SPELLING, RECENT_BITS, Types, Vocabulary, intern

HYPHEN, PERIOD, COMMA, APOSTROPHE, SLASH, OPEN, CLOSE = b"-.,'/()"
OPENING = np.isin(np.arange(256), list(b"([{"))
CLOSING = np.isin(np.arange(256), list(b")]}"))

_BLANK = ord(" ")
_PIECES_IN_A_BLOCK = 9  # prose has six, and seldom more than this
_RECENT_BYTES = 16
# For each length, the masks that keep that many bytes of two numbers
_MASKS = (np.tri(_RECENT_BYTES + 1, _RECENT_BYTES, -1, np.uint8) * 255).view(np.uint64)
_SPREAD, _RECENT_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - RECENT_BITS)


class Tokens(NamedTuple):
    """The tokens of a batch of texts, end to end."""

    type: Array
    start: Array
    end: Array
    sign: Array  # the first byte of a sign's plain spelling; 0 for a word
    texts: Array  # the first token of each text, then the number of tokens


def tokenize(texts: Strings, vocabulary: Vocabulary) -> Tokens:
    return vocabulary.checked(read_tokens(texts, vocabulary.types, vocabulary.recent))


@kernel
def read_tokens(texts: Strings, types: Types, recent: Array) -> Tokens:
    """Cut each text into pieces by its bytes. Nearly every piece is one short token that `recent` knows."""
    room, offsets = len(texts.data), texts.offsets
    data = np.zeros(room + BLOCK, np.uint8)
    for at in range(room):
        data[at] = texts.data[at]
    numbers, pieces = np.empty((3, room), np.int32), np.empty((2, room + BLOCK), np.int32)
    tokens = Tokens(numbers[0], numbers[1], numbers[2], np.empty(room, np.uint8), np.empty(len(offsets), np.int32))
    count = 0
    for text in range(len(offsets) - 1):
        tokens.texts[text] = count
        size = _find_pieces(data, offsets[text], offsets[text + 1], pieces[0], pieces[1])
        count = _read_pieces(data, pieces[0, :size], pieces[1, :size], types, recent, tokens, count)
    tokens.texts[-1] = count
    return Tokens(tokens.type[:count], tokens.start[:count], tokens.end[:count], tokens.sign[:count], tokens.texts)


@helper
def _find_pieces(data: Array, start: int, stop: int, starts: Array, ends: Array) -> int:
    """A piece is a run of ASCII letters, digits and bytes beyond ASCII, or any other byte but a blank."""
    started = ended = words_before = signs_before = 0
    for at in range(start, stop + 1, BLOCK):
        inside = (1 << min(BLOCK, stop - at)) - 1
        letters = within(data, at, 65, 90) | within(data, at, 97, 122)
        words = (letters | within(data, at, 48, 57) | within(data, at, 128, 255)) & inside
        signs = ~words & ~equal(data, at, _BLANK) & inside
        after_word, after_sign = words << 1 | words_before, signs << 1 | signs_before
        words_before, signs_before = after_word >> BLOCK, after_sign >> BLOCK
        opening, closing = words & ~after_word | signs, (after_word & ~words | after_sign) & (1 << BLOCK) - 1
        list_bits(opening, at, starts, started, _PIECES_IN_A_BLOCK)
        list_bits(closing, at, ends, ended, _PIECES_IN_A_BLOCK)
        started, ended = started + count_bits(opening), ended + count_bits(closing)
    return started


@helper
def _read_pieces(
    data: Array, starts: Array, ends: Array, types: Types, recent: Array, tokens: Tokens, count: int
) -> int:
    """Append the tokens of the pieces to the first `count`, and return the new count."""
    for piece in range(len(starts)):
        start = signed(starts[piece])
        prefetch(recent, _recent_key(data, start, min(signed(ends[piece]), start + _RECENT_BYTES))[0])
    piece = 0
    while not types.used[2]:
        known = _recall(data, starts[piece:], ends[piece:], types.facts, recent, tokens, count)
        piece, count = piece + known, count + known
        if piece == len(starts):
            break
        start, end, first = signed(starts[piece]), signed(ends[piece]), count
        piece, count = piece + 1, _read_characters(data, start, end, types, tokens, count)
        if end - start <= _RECENT_BYTES and count > first and tokens.end[first] - tokens.start[first] == end - start:
            place, low, high = _recent_key(data, start, end)
            entry = recent[place]
            entry.low, entry.high, entry.type, entry.sign = low, high, tokens.type[first], tokens.sign[first]
    return count


@helper
def _recall(data: Array, starts: Array, ends: Array, facts: Array, recent: Array, tokens: Tokens, count: int) -> int:
    """Append the pieces up to the first that `recent` does not know. Returns how many those are."""
    for piece in range(len(starts)):
        start, end = signed(starts[piece]), signed(ends[piece])
        if end - start > _RECENT_BYTES:
            return piece
        place, low, high = _recent_key(data, start, end)
        entry = recent[place]
        if (entry.low ^ low) | (entry.high ^ high) or entry.type == EDGE:
            return piece
        prefetch(facts, entry.type)  # later stages read few of them, and would wait for each
        out = unsigned(count + piece)
        tokens.type[out], tokens.sign[out], tokens.start[out], tokens.end[out] = entry.type, entry.sign, start, end
    return len(starts)


@inline
def _recent_key(data: Array, start: int, end: int) -> tuple[int, Hash, Hash]:
    """Where a short piece belongs in `recent`, and its bytes as two numbers."""
    size = unsigned(end - start)
    low, high = eight_bytes(data, start) & _MASKS[size, 0], eight_bytes(data, start + 8) & _MASKS[size, 1]
    return unsigned((low + high * _SPREAD) * _SPREAD >> _RECENT_SHIFT), low, high


@helper
def _read_characters(data: Array, at: int, stop: int, types: Types, tokens: Tokens, count: int) -> int:
    """Append the tokens between `at` and `stop` to the first `count`, and return the new count."""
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
            count += 1
    return count


@step
def ties(tokens: Tokens, sentences: Array) -> Array:
    """For each token and one beyond the last, whether it touches a token before it in its sentence."""
    tied = np.empty(len(tokens.type) + 1, np.bool_)
    starts, later = tokens.start[1:], tied[1:]
    for token in range(len(starts)):
        later[token] = starts[token] == tokens.end[token]
    for first in sentences:
        tied[first] = False
    return tied


@inline
def touches(tokens: Tokens, token: int) -> bool:
    """Whether `token`, which must not be the first of its text, follows the one before with no space."""
    return bool(tokens.start[unsigned(token)] == tokens.end[unsigned(token - 1)])


@inline
def span_key(facts: Array, tokens: Tokens, first: int, stop: int) -> tuple[Hash, int, int]:
    """The key of the tokens from `first` up to `stop`, mixed for a HashIndex; its length; and their shape."""
    key, length, shape = np.uint64(0), 0, 0
    for token in range(unsigned(first), unsigned(max(first, stop))):
        if not tokens.sign[token]:
            fact = facts[np.uint32(tokens.type[token])]
            key = key * fact.key_factor + fact.key
            shape = join_shapes(shape, int(fact.shape)) if length else int(fact.shape)
            length += fact.key_length
    return mix(key), length, shape
