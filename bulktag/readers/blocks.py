"""Looking at 32 bytes at once, for kernels. LLVM turns these into the vector instructions that the machine has.

A mask has bit `i` set where the byte at `at + i` passes the test. Arrays need `BLOCK` spare bytes at their end.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

from bulktag.core.arrays import Array
from bulktag.core.kernels import Function, kernel

BLOCK = 32

_BYTES = ir.VectorType(ir.IntType(8), BLOCK)
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def helper(function: Function) -> Function:
    """A part of a kernel that LLVM merges into it. For large ones, that compiles much faster than `inline`."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy", **_NO_WRAPPERS)(function))


def as_blocks(*texts: bytes) -> Array:
    """Constants for kernels to compare with, one to a block."""
    return np.frombuffer(b"".join(text.ljust(BLOCK) for text in texts), np.uint8)


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    if numba.config.BOUNDSCHECK:
        for index in (at, builder.add(at, at.type(BLOCK - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    return builder.bitcast(builder.gep(view.data, [at]), _BYTES.as_pointer())


def _load(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    return builder.load(_address(context, builder, array_type, array, at), align=1)


def _repeat(builder: Any, byte: Any) -> Any:
    lane = ir.IntType(32)
    first = builder.insert_element(_BYTES(None), byte, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, BLOCK)(None))


def _mask(builder: Any, passed: Any) -> Any:
    return builder.zext(builder.bitcast(passed, ir.IntType(BLOCK)), ir.IntType(64))


@_intrinsic
def within(typing: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """The mask of the bytes from `low` to `high`, both included."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, at, low, high = arguments
        above_low = builder.sub(_load(context, builder, data, array, at), _repeat(builder, low))
        return _mask(builder, builder.icmp_unsigned("<=", above_low, _repeat(builder, builder.sub(high, low))))

    return types.int64(data, types.intp, types.uint8, types.uint8), generate


@_intrinsic
def differing(typing: Any, data: Any, at: Any, other: Any, other_at: Any) -> Any:
    """The mask of the bytes that differ between two blocks."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blocks = _load(context, builder, data, *arguments[:2]), _load(context, builder, other, *arguments[2:])
        return _mask(builder, builder.icmp_unsigned("!=", *blocks))

    return types.int64(data, types.intp, other, types.intp), generate


@_intrinsic
def copy_block(typing: Any, data: Any, at: Any, out: Any, out_at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        block = _load(context, builder, data, *arguments[:2])
        builder.store(block, _address(context, builder, out, *arguments[2:]), align=1)

    return types.void(data, types.intp, out, types.intp), generate


@_intrinsic
def first_bit(typing: Any, mask: Any) -> Any:
    """The place of the first byte in a mask, or `BLOCK` if it has none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(builder.or_(arguments[0], arguments[0].type(1 << BLOCK)), cgutils.true_bit)

    return types.intp(types.int64), generate


@_intrinsic
def count_bits(typing: Any, mask: Any) -> Any:
    return types.intp(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@_intrinsic
def borrow(typing: Any, array: Any) -> Any:
    """The same array without its reference count, which numba would update, atomically, at each call of a helper.

    Only for a kernel's arguments, which its caller keeps alive.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        view.meminfo = cgutils.get_null_value(view.meminfo.type)
        return view._getvalue()

    return array(array), generate


@helper
def byte_at(data: Array, at: int) -> int:
    """`data[at]`, without the test for a negative index."""
    return int(data[np.uintp(at)])


@helper
def equal(data: Array, at: int, byte: int) -> int:
    return int(within(data, at, byte, byte))


@helper
def copy(data: Array, start: int, end: int, out: Array, size: int) -> int:
    """Append `data[start:end]` to `out[:size]`, and return the new size."""
    for offset in range(0, end - start, BLOCK):
        copy_block(data, start + offset, out, size + offset)
    return size + end - start


@helper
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
