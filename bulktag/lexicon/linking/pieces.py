"""A name as plain bytes, and its pieces: `IL-1beta receptor` has a word, a number, a Greek letter and a word."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HASH_START, Hash, combine, hash_byte, mix
from bulktag.core.kernels import helper
from bulktag.text.characters import GREEK_NAMES, IS_DIGIT, IS_LETTER, IS_LOWER, IS_SIGN, IS_UPPER, TO_LOWER
from bulktag.text.tokens import Tokens, touches
from bulktag.text.vocabulary import Types
from bulktag.text.word_lists import position, word_list

MAX_NAME = 512  # bytes of a buffer for one name
NOTHING, WORD, NUMBER, ROMAN, LETTER, GREEK = range(6)  # from NUMBER on, they tell the members of a family apart
SPACE = ord(" ")

_SPARE = 16  # bytes that rewriting may add to a name
_GREEK = word_list(" ".join(GREEK_NAMES))
_GREEK_LETTERS = np.frombuffer(b"abgdezhqiklmnxoprstufcyw", np.uint8)
_ROMAN = word_list("i ii iii iv v vi vii viii ix x xi xii xiii")
_FILLERS = word_list(
    "the of for and to in with protein gene type subunit isoform isozyme isoenzyme form member family subfamily chain "
    "polypeptide precursor preproprotein proprotein homolog homologue molecule containing human"
)
# Added to a name, each of these makes it another gene's. Their codes are theirs alone.
CHANGERS = word_list(
    "receptor ligand inhibitor antagonist binding like associated related interacting activating activator substrate "
    "converting regulator transporter reductase synthase"
)
_A, _E, _L, _O, _R, _S, _U, _ZERO = b"aelorsu0"


@helper
def spell_tokens(types: Types, tokens: Tokens, first: int, stop: int, text: Array) -> int:
    """Write the tokens' plain spelling into `text`, as far as it fits; return its size."""
    size = 0
    for token in range(first, stop):
        fact = types.facts[tokens.type[token]]
        if size + fact.length >= MAX_NAME - _SPARE:
            break
        text[size] = SPACE
        size += token > first and not touches(tokens, token)
        for at in range(fact.start, fact.start + fact.length):
            text[size] = types.spellings[at]
            size += 1
    return size


@helper
def copy(source: Array, start: int, end: int, text: Array, at: int) -> int:
    """Copy bytes into `text`, which may be `source` if they move left; return where they end."""
    count = max(0, min(end - start, MAX_NAME - _SPARE - at))
    for offset in range(count):
        text[at + offset] = source[start + offset]
    return at + count


@helper
def _word_hash(text: Array, start: int, end: int) -> Hash:
    """Blind to case, to a plural, and to British spelling: haem, oestrogen, tumour, signalling."""
    stop = end - (end - start > 4 and TO_LOWER[text[end - 1]] == _S and TO_LOWER[text[end - 2]] != _S)
    state, before = HASH_START, 0
    for at in range(start, stop):
        byte, after = TO_LOWER[text[at]], TO_LOWER[text[at + 1]] if at + 1 < stop else 0
        silent = (after == _E and byte in (_A, _O)) | ((before == _O) & (byte == _U) & (after == _R))
        if end - start < 4 or not (silent or byte == before == _L):
            state = hash_byte(state, byte)
        before = byte
    return mix(state)


@helper
def next_piece(text: Array, at: int, end: int) -> tuple[int, int, int, Hash]:
    """The first piece from `at` on: its start, its stop, its kind, and its value. `2` and `II` have one value."""
    while at < end and IS_SIGN[text[at]]:
        at += 1
    stop, number = at, 0
    while stop < end and IS_DIGIT[text[stop]]:
        number = number * 10 + text[stop] - _ZERO
        stop += 1
    if stop > at or at == end:
        return at, stop, NUMBER if stop > at else NOTHING, np.uint64(number)
    stop, small = at + 1, at  # where the small letters after two capitals start, as in `PKCalpha`
    while stop < end and IS_LETTER[text[stop]] and not (IS_UPPER[text[stop]] and IS_LOWER[text[stop - 1]]):
        small = stop if stop > at + 1 and IS_UPPER[text[stop - 1]] and IS_LOWER[text[stop]] else small
        stop += 1
    if small > at and position(_GREEK, _word_hash(text, small, stop)) >= 0:
        stop = small
    word = _word_hash(text, at, stop)
    roman = position(_ROMAN, word) if IS_UPPER[text[stop - 1]] else -1
    if roman >= 0:
        return at, stop, ROMAN, np.uint64(roman + 1)
    if stop == at + 1:
        return at, stop, LETTER, np.uint64(TO_LOWER[text[at]] << 32)
    greek = position(_GREEK, word) if stop - at < 8 else -1
    if greek >= 0:
        return at, stop, GREEK, np.uint64(np.int64(_GREEK_LETTERS[greek]) << 32)
    return at, stop, WORD, word


@helper
def loose_key(text: Array, at: int, end: int, codes: Array) -> tuple[Hash, int]:
    """A key that ignores the order of pieces and fillers; and the number of words, whose one-byte `codes` it writes."""
    key, count, number = np.uint64(0), 0, np.uint64(0)
    while at < end:
        start, at, kind, value = next_piece(text, at, end)
        if kind == NOTHING or (kind == WORD and position(_FILLERS, value) >= 0):
            continue
        # Numbers that follow one another keep their order: Kv1.2 is not Kv2.1.
        number = combine(number, value + np.uint64(1)) if kind == NUMBER else np.uint64(0)
        key += number if kind == NUMBER else mix(value + np.uint64(1))
        if kind == WORD and at - start > 2:
            changer = position(CHANGERS, value)
            codes[count] = (
                changer if changer >= 0 else len(CHANGERS) + np.int64(value >> np.uint64(8)) % (256 - len(CHANGERS))
            )
            count += 1
    return mix(key), count
