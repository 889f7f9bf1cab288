"""The few operations that numba has no word for, in LLVM's portable instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fervor.kernel.spans import address

CACHE_LINE = 64  # bytes


@intrinsic
def eight_bytes(typing: Any, text: Any, at: Any) -> Any:
    """`text[at:at + 8]` as one number, first byte lowest."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(address(builder, args[0], args[1], ir.IntType(64)), align=1)

    return types.uint64(text, types.int64), build


@intrinsic
def trailing_zeros(typing: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return number(number), build


@intrinsic
def copy_bytes(typing: Any, target: Any, source: Any) -> Any:
    """`target[:len(source)] = source`, with no test for overlap."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, origin = (builder.extract_value(items, 0) for items in args)
        cgutils.raw_memcpy(builder, to, origin, builder.extract_value(args[1], 1), 1)

    return types.void(target, source), build


@intrinsic(prefer_literal=True)
def prefetch(typing: Any, array: Any, at: Any, count: Any) -> Any:
    """Start fetching `array[at:at + count]` into the cache, for a constant count. Does not wait."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first = address(builder, args[0], args[1], ir.IntType(8))
        read, keep, data = (cgutils.int32_t(option) for option in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [first.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(0, count.literal_value * array.dtype.bitwidth // 8, CACHE_LINE):
            builder.call(function, [builder.gep(first, [cgutils.intp_t(line)]), read, keep, data])

    return types.void(array, types.int64, count), build
