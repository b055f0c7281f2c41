"""Short fixed lists of words, for kernels to test a word type against."""

from functools import reduce

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HASH_START, Hash, hash_byte, mix
from bulktag.core.kernels import helper, inline


def word_list(words: str) -> Array:
    """The hashes of the words in a string. It runs on import, so it calls the hash functions uncompiled."""
    step, finish = hash_byte.py_func, mix.py_func  # type: ignore[attr-defined]
    with np.errstate(over="ignore"):
        return np.array([finish(reduce(step, word, HASH_START)) for word in words.encode().split()], np.uint64)


@helper
def position(words: Array, word_hash: Hash) -> int:
    """The place of a word in a list, or -1."""
    for index in range(len(words)):
        if words[index] == word_hash:
            return index
    return -1


@inline
def listed(words: Array, word_hash: Hash) -> bool:
    return position(words, word_hash) >= 0
