"""A hash table that kernels fill as they go. It is open-addressed: each slot holds a hash, and its value plus one."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from bulktag.core.arrays import Array
from bulktag.core.hashing import Hash
from bulktag.core.intrinsics import prefetch
from bulktag.core.kernels import helper, inline, signed


@register_jitable  # type: ignore[untyped-decorator]
def new_slots(count: int) -> Array:
    """An empty table with room for `count` keys. Python may call it too."""
    size = 4
    while size < 2 * count:
        size *= 2
    return np.zeros((size, 2), np.uint64)


@inline
def expect(slots: Array, key: Hash) -> None:
    """Have a key's slot brought into the cache meanwhile."""
    prefetch(slots, 2 * signed(key & np.uint64(len(slots) - 1)))


@inline
def look_up(slots: Array, key: Hash) -> tuple[int, Any]:
    """The value of a key or -1, and the slot where it is or would go."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    while slots[slot, 0] != key and slots[slot, 1]:
        slot = (slot + np.uint64(1)) & mask
    return signed(slots[slot, 1]) - 1, slot


@helper
def remember(slots: Array, key: Hash, value: int) -> int:
    """The first value that was given with this key."""
    found, slot = look_up(slots, key)
    if found < 0:
        slots[slot, 0], slots[slot, 1] = key, value + 1
    return value if found < 0 else found
