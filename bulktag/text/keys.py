"""A name's key: a hash that is blind to letter case, spaces and signs, and to how a Greek letter is written.

`TNF-α`, `TNFalpha` and `Tnfa` share one. Keys are polynomials, so the key of several tokens follows from theirs.
"""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import Hash
from bulktag.core.kernels import helper, inline
from bulktag.text.characters import IS_DIGIT, IS_LOWER, IS_UPPER, TO_LOWER

# The letter that gene symbols use for each: PPARG for PPAR-gamma, PRKCQ for PKC-theta.
_GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "zeta": "z", "theta": "q"}
_GREEK |= {"kappa": "k", "lambda": "l"}
_GREEK_ROWS = np.zeros((256, 9), np.uint8)  # by first letter: the letter to put, the name's length, the name
for _name, _letter in _GREEK.items():
    _GREEK_ROWS[ord(_name[0]), : 2 + len(_name)] = [ord(_letter), len(_name), *_name.encode()]

_BASE = np.uint64(0x9FB21C651E98DF25)

# A word's shape. The letters of a Greek name have no case, unless they open the word.
UPPER, LOWER, DIGIT, UPPER_FIRST, UPPER_LATER, GREEK = 1, 2, 4, 8, 16, 32
# The four ways of writing a name, as bits so that a set of them fits a number.
CAPITALS, SMALL, CAPITALISED, MIXED = 1, 2, 4, 8


@inline
def _greek_length(spelling: Array, at: int, end: int) -> int:
    first = TO_LOWER[spelling[at]]
    length = int(_GREEK_ROWS[first, 1]) if at + _GREEK_ROWS[first, 1] <= end else 0
    for index in range(1, length):
        if TO_LOWER[spelling[at + index]] != _GREEK_ROWS[first, 2 + index]:
            length = 0
            break
    return length


@helper
def fold(spelling: Array, start: int, end: int) -> tuple[Hash, Hash, int, int]:
    """Of a plain spelling: its key, the factor by which it shifts a key before it, the key's length, and its shape."""
    key, factor, length, shape = np.uint64(0), np.uint64(1), 0, 0
    at = start
    while at < end:
        byte = int(spelling[at])
        greek = _greek_length(spelling, at, end)
        at += max(greek, 1)
        if greek:
            shape |= GREEK
        if IS_UPPER[byte]:
            shape |= UPPER | (UPPER_LATER if length else UPPER_FIRST)
        elif IS_LOWER[byte]:
            shape |= 0 if greek and length else LOWER
        elif IS_DIGIT[byte]:
            shape |= DIGIT
        elif byte < 0x80:
            continue
        key = key * _BASE + np.uint64(_GREEK_ROWS[TO_LOWER[byte], 0] if greek else TO_LOWER[byte])
        factor *= _BASE
        length += 1
    return key, factor, length, shape


@inline
def join_shapes(before: int, after: int) -> int:
    if after & GREEK and not after & UPPER:
        after &= ~LOWER
    return before | after & ~UPPER_FIRST | (UPPER_LATER if after & UPPER else 0)


@inline
def style_of(shape: int) -> int:
    if not shape & UPPER:
        return SMALL
    if not shape & LOWER:
        return CAPITALS
    return MIXED if shape & UPPER_LATER else CAPITALISED
