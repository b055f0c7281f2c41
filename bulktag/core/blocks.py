"""Looking at 32 bytes at once, for kernels. LLVM turns these into the vector instructions that the machine has.

A mask has bit `i` set where the byte at `at + i` passes the test. Arrays need `BLOCK` spare bytes at their end.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from bulktag.core.arrays import Array
from bulktag.core.intrinsics import address, borrow, intrinsic
from bulktag.core.kernels import inline, kernel, step

BLOCK = 32

_BYTES = ir.VectorType(ir.IntType(8), BLOCK)


def as_blocks(*texts: bytes) -> Array:
    """Constants for kernels to compare with, one to a block."""
    return np.frombuffer(b"".join(text.ljust(BLOCK) for text in texts), np.uint8)


def _load(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    return builder.load(address(context, builder, array_type, array, at, _BYTES, BLOCK), align=1)


def _repeat(builder: Any, byte: Any) -> Any:
    lane = ir.IntType(32)
    first = builder.insert_element(_BYTES(None), byte, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, BLOCK)(None))


def _mask(builder: Any, passed: Any) -> Any:
    return builder.zext(builder.bitcast(passed, ir.IntType(BLOCK)), ir.IntType(64))


@intrinsic
def within(typing: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """The mask of the bytes from `low` to `high`, both included."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, at, low, high = arguments
        above_low = builder.sub(_load(context, builder, data, array, at), _repeat(builder, low))
        return _mask(builder, builder.icmp_unsigned("<=", above_low, _repeat(builder, builder.sub(high, low))))

    return types.int64(data, types.intp, types.uint8, types.uint8), generate


@intrinsic
def differing(typing: Any, data: Any, at: Any, other: Any, other_at: Any) -> Any:
    """The mask of the bytes that differ between two blocks."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blocks = _load(context, builder, data, *arguments[:2]), _load(context, builder, other, *arguments[2:])
        return _mask(builder, builder.icmp_unsigned("!=", *blocks))

    return types.int64(data, types.intp, other, types.intp), generate


@intrinsic
def copy_block(typing: Any, data: Any, at: Any, out: Any, out_at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        block = _load(context, builder, data, *arguments[:2])
        builder.store(block, address(context, builder, out, arguments[2], arguments[3], _BYTES, BLOCK), align=1)

    return types.void(data, types.intp, out, types.intp), generate


@intrinsic
def first_bit(typing: Any, mask: Any) -> Any:
    """The place of the first byte in a mask, or `BLOCK` if it has none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(builder.or_(arguments[0], arguments[0].type(1 << BLOCK)), cgutils.true_bit)

    return types.intp(types.int64), generate


@intrinsic
def count_bits(typing: Any, mask: Any) -> Any:
    return types.intp(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inline
def byte_at(data: Array, at: int) -> int:
    """`data[at]`, without the test for a negative index."""
    return int(data[np.uintp(at)])


@inline
def equal(data: Array, at: int, byte: int) -> int:
    return int(within(data, at, byte, byte))


@inline
def list_bits(mask: int, at: int, places: Array, count: int, usual: int) -> None:
    """Append the places of the bytes in a mask to the first `count`, with up to `usual` spare ones behind them.

    Writing a few too many is cheaper than a branch that cannot be foreseen.
    """
    while True:
        for _ in range(usual):
            places[np.uintp(count)] = at + first_bit(mask)
            count, mask = count + 1, mask & mask - 1
        if not mask:
            break


@step
def true_places(flags: Array) -> Array:
    """`np.flatnonzero` for booleans, a block at a time. They need no spare bytes."""
    data, places, count = flags.view(np.uint8), np.empty(len(flags) + BLOCK, np.int32), 0
    in_blocks = len(flags) - len(flags) % BLOCK
    for at in range(0, in_blocks, BLOCK):
        found = equal(data, at, 1)
        list_bits(found, at, places, count, BLOCK // 4)
        count += count_bits(found)
    for at in range(in_blocks, len(flags)):
        places[count] = at
        count += data[at]
    return places[:count]


@inline
def copy(data: Array, start: int, end: int, out: Array, size: int) -> int:
    """Append `data[start:end]` to `out[:size]`, and return the new size."""
    for offset in range(0, end - start, BLOCK):
        copy_block(data, start + offset, out, size + offset)
    return size + end - start


@inline
def same(data: Array, at: int, other: Array, other_at: int, length: int) -> bool:
    while length > BLOCK and not differing(data, at, other, other_at):
        at, other_at, length = at + BLOCK, other_at + BLOCK, length - BLOCK
    return bool(first_bit(differing(data, at, other, other_at)) >= length)


@kernel
def count_byte(data: Array, end: int, byte: int) -> int:
    """How often `byte` stands in `data[:end]`."""
    data, count = borrow(data), 0
    for at in range(0, end, BLOCK):
        count += count_bits(equal(data, at, byte) & (1 << min(BLOCK, end - at)) - 1)
    return count
