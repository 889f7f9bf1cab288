"""The few operations that numba has no word for, in LLVM's portable instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

STRUCT_BYTES = 2048


def address(context: Any, builder: Any, kind: Any, array: Any, index: Any, item: Any) -> Any:
    """A pointer to `item`s, at a flat index of an array."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), item.as_pointer())


@intrinsic
def eight_bytes(typing: Any, text: Any, at: Any) -> Any:
    """`text[at:at + 8]` as one number, first byte lowest."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(
            address(context, builder, text, args[0], args[1], ir.IntType(64)), align=1
        )

    return types.uint64(text, types.int64), build


@intrinsic
def trailing_zeros(typing: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return number(number), build


@intrinsic
def copy_bytes(typing: Any, target: Any, at: Any, source: Any, start: Any, size: Any) -> Any:
    """`target[at:at + size] = source[start:start + size]`, with no test for overlap."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to = address(context, builder, target, args[0], args[1], ir.IntType(8))
        origin = address(context, builder, source, args[2], args[3], ir.IntType(8))
        cgutils.raw_memcpy(builder, to, origin, args[4], 1)

    return types.void(target, types.int64, source, types.int64, types.int64), build


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start fetching `array.flat[at]` into the cache, and do not wait for it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        place = address(context, builder, array, args[0], args[1], ir.IntType(8))
        read, keep, data = (cgutils.int32_t(option) for option in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [place.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, read, keep, data])

    return types.void(array, types.int64), build


@intrinsic
def store_struct(typing: Any, memory: Any, at: Any, value: Any) -> Any:
    """Copy a tuple of arrays to `memory[at:]`: their addresses and shapes, not their contents."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        assert context.get_abi_sizeof(args[2].type) <= STRUCT_BYTES
        place = address(context, builder, memory, args[0], args[1], args[2].type)
        builder.store(args[2], place, align=1)

    return types.void(memory, types.int64, value), build


@intrinsic
def load_struct(typing: Any, memory: Any, at: Any, kind: Any) -> Any:
    """What `store_struct` left. Only for a `step`, as it counts no reference to the arrays."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = context.get_value_type(kind.instance_type)
        return builder.load(address(context, builder, memory, args[0], args[1], item), align=1)

    return kind.instance_type(memory, types.int64, kind), build
