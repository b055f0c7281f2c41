"""Kernels' helpers that are too large to merge into each caller, and the tables that they share."""

from typing import cast

import numpy as np
from numba.extending import register_jitable

from bulktag.core.arrays import Array
from bulktag.core.hashing import Hash, HashIndex, find
from bulktag.core.kernels import Function

_BYTES = np.arange(256).astype(np.uint8).view("S1")
IS_UPPER, IS_LOWER, IS_DIGIT = np.strings.isupper(_BYTES), np.strings.islower(_BYTES), np.strings.isdigit(_BYTES)
IS_LETTER = IS_UPPER | IS_LOWER | (np.arange(256) >= 128)
IS_SIGN = ~(IS_LETTER | IS_DIGIT)
TO_LOWER = np.arange(256) + 32 * IS_UPPER


def helper(function: Function) -> Function:
    """Compiled once, with no entry for Python and no counting of references, so it cannot make arrays."""
    return cast(Function, register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function))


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
