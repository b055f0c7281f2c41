"""Fine tokens: a run of letters and digits, or one sign. Offsets count bytes of UTF-8 until a mention is reported."""

from typing import NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.hashing import HASH_START, Hash, hash_byte, mix
from bulktag.core.kernels import inline, kernel
from bulktag.text.characters import CLASSES, SIGN, SPACE, WORD, class_of, decode, spell
from bulktag.text.keys import join_shapes
from bulktag.text.vocabulary import FULL, MAX_SPELLING, Types, Vocabulary, VocabularyFullError, intern, look_up

HYPHEN, PERIOD, COMMA, APOSTROPHE, SLASH, OPEN, CLOSE = b"-.,'/()"
OPENING = np.isin(np.arange(256), list(b"([{"))
CLOSING = np.isin(np.arange(256), list(b")]}"))

_WIDE = 3  # in place of a class, for the bytes of characters beyond ASCII
_BYTE_CLASSES = np.concatenate([CLASSES[:128], np.full(128, _WIDE, np.uint8)])
_ONE = np.uint64(1)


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
    count = _tokenize(texts, vocabulary.types, tokens)
    if count == FULL:
        raise VocabularyFullError
    return Tokens(types[:count], starts[:count], ends[:count], tokens.sign[:count], tokens.texts)


@kernel
def _spell_token(data: Array, at: int, stop: int, types: Types) -> tuple[int, int]:
    """Intern the token that starts at `at`; return its type and its end."""
    out = types.used[1]
    first = True
    while at < stop:
        code, size = decode(data, at)
        kind = class_of(code)
        if kind != WORD and not first:
            break
        if out - types.used[1] < MAX_SPELLING:
            out = spell(data, at, code, size, types.spellings, out)
        at += size
        first = False
        if kind == SIGN:
            break
    return intern(types, out), at


@kernel
def _tokenize(texts: Strings, types: Types, tokens: Tokens) -> int:
    data, offsets = texts
    slots = types.slots
    token_types, starts, ends, signs, firsts = tokens
    count = np.uint64(0)  # unsigned indices spare numba its check for negative ones
    for text in range(len(offsets) - 1):
        firsts[text] = count
        at, stop = np.uint64(offsets[text]), np.uint64(offsets[text + 1])
        while at < stop:
            byte = data[at]
            kind = _BYTE_CLASSES[byte]
            start = at
            at += _ONE
            if kind == SPACE:
                continue
            # Nearly every token is ASCII and has been seen: its bytes hash straight to its type.
            state = hash_byte(HASH_START, byte)
            plain = kind != _WIDE
            if kind == WORD:
                while at < stop and _BYTE_CLASSES[data[at]] == WORD:
                    state = hash_byte(state, data[at])
                    at += _ONE
                plain = at == stop or data[at] < 0x80
            found = look_up(slots, mix(state))[0] if plain else -1
            if found < 0:
                code, size = decode(data, int(start))
                kind = class_of(code)
                if kind == SPACE:
                    at = start + np.uint64(size)
                    continue
                found, end = _spell_token(data, np.int64(start), np.int64(stop), types)  # type: ignore[arg-type]
                if found == FULL:
                    return FULL
                at, byte = np.uint64(end), types.spellings[types.facts[found].start]
            token_types[count], starts[count], ends[count] = found, start, at
            signs[count] = byte * (kind == SIGN)
            count += _ONE
            at += np.uint64(at < stop and data[at] == 32)
    firsts[-1] = count
    return np.int64(count)  # type: ignore[return-value]


@inline
def touches(tokens: Tokens, token: int) -> bool:
    """Whether `token`, which must not be the first of its text, follows the one before with no space."""
    return bool(tokens.start[np.uint64(token)] == tokens.end[np.uint64(token - 1)])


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
