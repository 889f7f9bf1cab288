"""How the kernel sees an array: an address and a length, flat, with no index checked or wrapped.

numba's own arrays are seven values each, copied at every call, and each index is tested for a
sign. That slows both the compiler and its code. Annotations call a span `np.ndarray` all the same.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


class Span(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Span({dtype})")


@register_model(Span)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, kind: Span) -> None:
        super().__init__(
            manager, kind, [("data", types.CPointer(kind.dtype)), ("size", types.intp)]
        )


@intrinsic
def span(typing: Any, array: Any) -> Any:
    """Of a contiguous array, or of bytes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_array(array)(context, builder, args[0])
        return cgutils.make_anonymous_struct(builder, [whole.data, whole.nitems])

    return (Span(array.dtype)(array), build) if array.is_contig else None


def address(builder: Any, items: Any, index: Any, kind: Any = None) -> Any:
    """A pointer to an index of a span, as one to `kind` if that is given."""
    pointer = builder.gep(builder.extract_value(items, 0), [index])
    return builder.bitcast(pointer, kind.as_pointer()) if kind else pointer


@type_callable(len)
def _length_type(context: Any) -> Any:
    return lambda items: types.intp if isinstance(items, Span) else None


@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _IndexingType(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        items, index, *value = args
        if not isinstance(items, Span):
            return None
        if isinstance(index, types.SliceType):
            return items(items, types.slice2_type)
        return (
            types.void(items, types.intp, items.dtype) if value else items.dtype(items, types.intp)
        )


@lower_builtin(len, Span)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin(operator.getitem, Span, types.intp)
def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.unpack_value(builder, signature.return_type, address(builder, *args))


@lower_builtin(operator.setitem, Span, types.intp, types.Any)
def _set(context: Any, builder: Any, signature: Any, args: Any) -> None:
    context.pack_value(builder, signature.args[2], args[2], address(builder, *args[:2]))


@lower_builtin(operator.getitem, Span, types.SliceType)
def _slice(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    part = context.make_helper(builder, signature.args[1], args[1])
    start, stop, size = part.start, part.stop, builder.extract_value(args[0], 1)
    stop = builder.select(builder.icmp_signed("<", stop, size), stop, size)
    fields = address(builder, args[0], start), builder.sub(stop, start)
    return cgutils.make_anonymous_struct(builder, fields)
