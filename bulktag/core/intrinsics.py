"""Single machine operations that numba does not offer, or does not find by itself."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.core.types.containers import BaseTuple

ROW = 4  # float32 values that `add_row` adds at once

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


def address(context: Any, builder: Any, array_type: Any, array: Any, at: Any, of: ir.Type, items: int) -> Any:
    """A pointer to a value of the type `of`, which covers `items` of a contiguous array from its item `at`."""
    view = context.make_array(array_type)(context, builder, array)
    if numba.config.BOUNDSCHECK:
        for index in (at, builder.add(at, at.type(items - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    return builder.bitcast(builder.gep(view.data, [at]), of.as_pointer())


@intrinsic
def borrow(typing: Any, value: Any) -> Any:
    """The same array, or tuple of arrays, without the reference counts that numba updates atomically at each use.

    Only for a kernel's arguments, which its caller keeps alive, and never for what the kernel returns.
    """

    def strip(context: Any, builder: Any, kind: Any, held: Any) -> Any:
        if isinstance(kind, BaseTuple):
            for index, member in enumerate(kind):
                held = builder.insert_value(
                    held, strip(context, builder, member, builder.extract_value(held, index)), index
                )
        elif isinstance(kind, types.Array):
            view = context.make_array(kind)(context, builder, held)
            view.meminfo = cgutils.get_null_value(view.meminfo.type)
            return view._getvalue()
        return held

    return value(value), lambda context, builder, signature, arguments: strip(context, builder, value, arguments[0])


@intrinsic
def add_row(typing: Any, sums: Any, index: Any, weights: Any, row: Any) -> Any:
    """`sums[index] += weights[row]`, for rows of ROW float32 values."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), ROW)
        target, source = (
            address(context, builder, kind, array, builder.mul(at, at.type(ROW)), vector, ROW)
            for kind, array, at in ((sums, *arguments[:2]), (weights, *arguments[2:]))
        )
        builder.store(builder.fadd(builder.load(target, align=4), builder.load(source, align=4)), target, align=4)

    return types.void(sums, types.intp, weights, types.intp), generate


@intrinsic
def prefetch(typing: Any, data: Any, at: Any) -> Any:
    """Have the item `at` of a flattened array brought into the cache meanwhile. Beyond the array it does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(data)(context, builder, arguments[0]).data
        place, flag = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [place.type, flag, flag, flag])
        to_read, to_keep, as_data = flag(0), flag(3), flag(1)
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [place, to_read, to_keep, as_data]
        )

    return types.void(data, types.intp), generate


@intrinsic
def multiply_add(typing: Any, first: Any, second: Any, third: Any) -> Any:
    """`first * second + third` for floats of one width, in one instruction where the machine has it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        operation = builder.module.declare_intrinsic("llvm.fmuladd", [kind], ir.FunctionType(kind, [kind] * 3))
        return builder.call(operation, arguments)

    return first(first, first, first), generate


@intrinsic
def eight_bytes(typing: Any, data: Any, at: Any) -> Any:
    """`data[at:at + 8]` as one number, its first byte lowest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address(context, builder, data, arguments[0], arguments[1], ir.IntType(64), 8), align=1)

    return types.uint64(data, types.intp), generate
