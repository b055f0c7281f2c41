"""Tables and look-ups that the kernels of linking share."""

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import Hash, HashIndex, find
from bulktag.core.kernels import helper

_BYTES = np.arange(256).astype(np.uint8).view("S1")
IS_UPPER, IS_LOWER, IS_DIGIT = np.strings.isupper(_BYTES), np.strings.islower(_BYTES), np.strings.isdigit(_BYTES)
IS_LETTER = IS_UPPER | IS_LOWER | (np.arange(256) >= 128)
IS_SIGN = ~(IS_LETTER | IS_DIGIT)
TO_LOWER = np.arange(256) + 32 * IS_UPPER


@helper
def position(words: Array, word: Hash) -> int:
    """The place of a word in a short list, or -1."""
    for index in range(len(words)):
        if words[index] == word:
            return index
    return -1


@helper
def place_of(index: HashIndex, key: Hash) -> int:
    return find(index, key)
