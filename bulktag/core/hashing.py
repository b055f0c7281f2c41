"""64-bit hashes, and a read-only index of them for kernels. Stored in models and lexicons: never change them."""

from typing import Any, NamedTuple

import numpy as np

from bulktag.core.arrays import Array, Strings
from bulktag.core.intrinsics import prefetch
from bulktag.core.kernels import helper, inline, kernel, signed, step, unsigned

Hash = Any  # numba's uint64

HASH_START = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_SCRAMBLE = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_USUAL = 3
_AHEAD = 16  # look-ups that take as long as one wait for memory


@inline
def hash_byte(state: Hash, byte: Any) -> Hash:
    return (state ^ np.uint64(byte)) * _FNV_PRIME


@inline
def mix(state: Hash) -> Hash:
    """Spread every bit of `state` over the result, one to one."""
    folded = (state ^ (state >> _HALF)) * _SCRAMBLE
    refolded = (folded ^ (folded >> _HALF)) * _SCRAMBLE
    return refolded ^ (refolded >> _HALF)


@inline
def combine(first: Hash, second: Hash) -> Hash:
    return mix(np.uint64(first) * _GOLDEN + np.uint64(second))


@inline
def hash_bytes(data: Array, start: int, end: int) -> Hash:
    state = HASH_START
    for at in range(start, end):
        state = hash_byte(state, data[unsigned(at)])
    return mix(state)


@kernel
def hash_strings(strings: Strings) -> Array:
    data, offsets = strings
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for index in range(len(hashes)):
        hashes[index] = hash_bytes(data, offsets[index], offsets[index + 1])
    return hashes


class HashIndex(NamedTuple):
    """Sorted hashes, and where each equal slice of the 64-bit range starts among them.

    Values live in arrays beside it, in the order of `hashes`.
    """

    hashes: Array
    buckets: Array


def index_hashes(sorted_hashes: Array) -> HashIndex:
    count = max(len(sorted_hashes), 1)
    bucket = ((sorted_hashes >> _HALF) * np.uint64(count)) >> _HALF
    buckets = np.zeros(count + 1, np.uint32)
    np.cumsum(np.bincount(bucket.view(np.int64), minlength=count), out=buckets[1:])
    return HashIndex(sorted_hashes, buckets)


def distinct(hashes: Array) -> Array:
    """The sorted distinct values; several times quicker than `np.unique` on millions."""
    ordered = np.sort(hashes)
    return ordered[np.r_[True, ordered[1:] != ordered[:-1]]] if len(ordered) else ordered


@inline
def _bucket(index: HashIndex, wanted: Hash) -> Hash:
    return ((wanted >> _HALF) * np.uint64(len(index.buckets) - 1)) >> _HALF


@inline
def find(index: HashIndex, wanted: Hash) -> int:
    """The position of `wanted`, or -1."""
    bucket = _bucket(index, wanted)
    first, stop = signed(index.buckets[bucket]), signed(index.buckets[bucket + np.uint64(1)])
    found = -1
    if len(index.hashes):
        # Few slices hold more than three hashes, and a fixed number of steps spares the processor a guess.
        for offset in range(_USUAL):
            at = min(first + offset, len(index.hashes) - 1)
            found = at if index.hashes[unsigned(at)] == wanted else found
        for at in range(first + _USUAL, stop):
            found = at if index.hashes[unsigned(at)] == wanted else found
    return found


@helper
def place_of(index: HashIndex, wanted: Hash) -> int:
    """`find` as a call, for kernels that use it in many places and would be slow to compile."""
    return find(index, wanted)


@kernel
def find_all(index: HashIndex, wanted: Array) -> Array:
    """Quicker than `find` on each, since it waits for the memory of many at once."""
    found, last = np.empty(len(wanted), np.int32), len(wanted) - 1
    for key in wanted[: 2 * _AHEAD]:
        prefetch(index.buckets, _bucket(index, key))
    for key in wanted[:_AHEAD]:
        prefetch(index.hashes, index.buckets[_bucket(index, key)])
    for at in range(len(wanted)):
        prefetch(index.buckets, _bucket(index, wanted[unsigned(min(at + 2 * _AHEAD, last))]))
        prefetch(index.hashes, index.buckets[_bucket(index, wanted[unsigned(min(at + _AHEAD, last))])])
        found[at] = find(index, wanted[at])
    return found


@step
def values_of(index: HashIndex, values: Array, wanted: Array) -> Array:
    """What `values` holds for each of `wanted`, or 0."""
    found = find_all(index, wanted)
    for at in range(len(found)):
        found[at] = values[unsigned(found[at])] if found[at] >= 0 else 0
    return found
