"""Short vectors that live in registers, which numba's own loops do not reliably become.

Each operation is one portable LLVM instruction, so any processor runs it with what it has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fervor.kernel.spans import address

_INDEX = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        item = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(item, lanes.count))


def _pick(builder: Any, vector: Any, places: Any) -> Any:
    mask = ir.Constant(ir.VectorType(_INDEX, len(places)), list(places))
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, at: Any, count: Any) -> Any:
    """`array[at:at + count]`, for a constant count."""
    lanes = Lanes(array.dtype, count.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = context.get_value_type(lanes)
        return builder.load(address(builder, args[0], args[1], item), align=1)

    return lanes(array, types.int64, count), build


@intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        place = address(builder, args[0], args[1], args[2].type)
        builder.store(args[2], place, align=1)

    return (types.void(array, types.int64, lanes), build) if array.dtype == lanes.dtype else None


@intrinsic(prefer_literal=True)
def tile(typing: Any, lanes: Any, count: Any) -> Any:
    """The lanes over and over, to a constant count."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _pick(builder, args[0], [at % lanes.count for at in range(count.literal_value)])

    return Lanes(lanes.dtype, count.literal_value)(lanes, count), build


@intrinsic(prefer_literal=True)
def full(typing: Any, number: Any, count: Any) -> Any:
    """One number in a constant count of lanes."""
    lanes = Lanes(number, count.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(context.get_constant_undef(lanes), args[0], _INDEX(0))
        return _pick(builder, first, [0] * lanes.count)

    return lanes(number, count), build


@intrinsic
def convert(typing: Any, lanes: Any, kind: Any) -> Any:
    """The lanes as another signed type. Fractions are cut off."""
    result = Lanes(kind.dtype, lanes.count)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if result.dtype in types.real_domain:
            name = "sitofp"
        elif lanes.dtype in types.real_domain:
            name = "fptosi"
        else:
            name = "sext" if result.dtype.bitwidth > lanes.dtype.bitwidth else "trunc"
        return getattr(builder, name)(args[0], context.get_value_type(result))

    return result(lanes, kind), build


@intrinsic
def add_neighbours(typing: Any, lanes: Any) -> Any:
    """Half as many lanes. After a product of widened int16, the three fuse to one instruction."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = [_pick(builder, args[0], range(first, lanes.count, 2)) for first in (0, 1)]
        return builder.add(*halves)

    return Lanes(lanes.dtype, lanes.count // 2)(lanes), build


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of a power of two of float lanes, always in the same order."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, count = args[0], lanes.count
        while count := count // 2:
            halves = [_pick(builder, vector, range(first, first + count)) for first in (0, count)]
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, _INDEX(0))

    return lanes.dtype(lanes), build


@intrinsic
def highest(typing: Any, lanes: Any) -> Any:
    """The highest of a power of two of signed or float lanes, in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        most, step = args[0], lanes.count
        while step := step // 2:
            other = _pick(builder, most, [at ^ step for at in range(lanes.count)])
            most = _choose(">")[lanes.dtype in types.real_domain](builder, most, other)
        return most

    return lanes(lanes), build


@intrinsic
def equal(typing: Any, left: Any, right: Any) -> Any:
    """A bit for each lane that is the same in both, first lane lowest."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compare = builder.fcmp_ordered if left.dtype in types.real_domain else builder.icmp_signed
        bits = builder.bitcast(compare("==", *args), ir.IntType(left.count))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(left, left), build


def _lane_by_lane(function: Any, on_integers: Callable, on_floats: Callable) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Callable:
        return lambda left, right: left if isinstance(left, Lanes) and left == right else None

    @lower_builtin(function, Lanes, Lanes)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emit = on_floats if signature.return_type.dtype in types.real_domain else on_integers
        return emit(builder, *args)


def _choose(comparison: str) -> tuple[Callable, Callable]:
    return (
        lambda builder, a, b: builder.select(builder.icmp_signed(comparison, a, b), a, b),
        lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b),
    )


_lane_by_lane(operator.add, ir.IRBuilder.add, ir.IRBuilder.fadd)
_lane_by_lane(operator.mul, ir.IRBuilder.mul, ir.IRBuilder.fmul)
_lane_by_lane(max, *_choose(">"))
_lane_by_lane(min, *_choose("<"))
_lane_by_lane(operator.and_, ir.IRBuilder.and_, ir.IRBuilder.and_)
_lane_by_lane(operator.xor, ir.IRBuilder.xor, ir.IRBuilder.xor)
_lane_by_lane(operator.truediv, ir.IRBuilder.sdiv, ir.IRBuilder.fdiv)
_lane_by_lane(operator.sub, ir.IRBuilder.sub, ir.IRBuilder.fsub)
