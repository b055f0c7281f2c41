"""Short fixed lists of words, for kernels to test a word type against."""

from functools import reduce

import numpy as np

from bulktag.core.arrays import Array
from bulktag.core.hashing import HASH_START, Hash, hash_byte, mix
from bulktag.core.kernels import inline


def word_list(words: str) -> Array:
    """The hashes of the words in a string. It runs on import, so it calls the hash functions uncompiled."""
    step, finish = hash_byte.py_func, mix.py_func  # type: ignore[attr-defined]
    with np.errstate(over="ignore"):
        return np.array([finish(reduce(step, word, HASH_START)) for word in words.encode().split()], np.uint64)


@inline
def listed(words: Array, word_hash: Hash) -> bool:
    found = False
    for index in range(len(words)):
        found |= words[index] == word_hash
    return found
