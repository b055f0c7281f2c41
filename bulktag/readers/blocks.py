"""Looking at 32 bytes at once, for kernels. LLVM turns these into the vector instructions that the machine has.

A mask has bit `i` set where the byte at `at + i` passes the test. Arrays need `BLOCK` spare bytes at their end.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

BLOCK = 32

_BYTES = ir.VectorType(ir.IntType(8), BLOCK)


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


@intrinsic  # type: ignore[untyped-decorator]
def within(typing: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """The mask of the bytes from `low` to `high`, both included."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, at, low, high = arguments
        above_low = builder.sub(_load(context, builder, data, array, at), _repeat(builder, low))
        return _mask(builder, builder.icmp_unsigned("<=", above_low, _repeat(builder, builder.sub(high, low))))

    return types.int64(data, types.intp, types.uint8, types.uint8), generate


@intrinsic  # type: ignore[untyped-decorator]
def differing(typing: Any, data: Any, at: Any, other: Any, other_at: Any) -> Any:
    """The mask of the bytes that differ between two blocks."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        blocks = _load(context, builder, data, *arguments[:2]), _load(context, builder, other, *arguments[2:])
        return _mask(builder, builder.icmp_unsigned("!=", *blocks))

    return types.int64(data, types.intp, other, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def copy_block(typing: Any, data: Any, at: Any, out: Any, out_at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        block = _load(context, builder, data, *arguments[:2])
        builder.store(block, _address(context, builder, out, *arguments[2:]), align=1)

    return types.void(data, types.intp, out, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def first_bit(typing: Any, mask: Any) -> Any:
    """The place of the first byte in a mask, or `BLOCK` if it has none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(builder.or_(arguments[0], arguments[0].type(1 << BLOCK)), cgutils.true_bit)

    return types.intp(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def borrow(typing: Any, array: Any) -> Any:
    """The same array without its reference count, which numba would update, atomically, at each call of a helper.

    Only for a kernel's arguments, which its caller keeps alive.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        view.meminfo = cgutils.get_null_value(view.meminfo.type)
        return view._getvalue()

    return array(array), generate


# The helpers of kernels. LLVM merges them into their callers, which compiles much faster than numba's own inlining.
helper = numba.njit(forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


@helper
def equal(data: Any, at: int, byte: int) -> int:
    return within(data, at, byte, byte)


@helper
def copy(data: Any, start: int, end: int, out: Any, size: int) -> int:
    """Append `data[start:end]` to `out[:size]`, and return the new size."""
    for offset in range(0, end - start, BLOCK):
        copy_block(data, start + offset, out, size + offset)
    return size + end - start


@helper
def same(data: Any, at: int, other: Any, other_at: int, length: int) -> bool:
    while length > BLOCK and not differing(data, at, other, other_at):
        at, other_at, length = at + BLOCK, other_at + BLOCK, length - BLOCK
    return first_bit(differing(data, at, other, other_at)) >= length
