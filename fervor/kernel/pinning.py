"""A named tuple handed to the kernel as one address.

Handing numba the tuple itself would cost more on each call than scoring a short text. The kernel
reads the fields by their names: an array as a span, and a list of named tuples as a span of them.
"""

from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from fervor.kernel.spans import Span


class Pinned(int):
    """The address of a tuple's fields, two words each. It keeps alive all that they point to."""

    kind: Any
    kept: Any

    def __new__(cls, value: Any) -> Any:
        kinds, firsts, seconds, kept = zip(*map(_field, value), strict=True)
        words = np.column_stack([firsts, seconds])
        pinned = super().__new__(cls, words.ctypes.data)
        kind = _Fields(type(value).__name__, dict(zip(value._fields, kinds, strict=True)))
        pinned.kind, pinned.kept = kind, (words, kept)
        return pinned


def _field(value: Any) -> tuple[Any, int, int, Any]:
    """Its type in the kernel, its two words, and what must live for as long as they do."""
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous
        return Span(from_dtype(value.dtype)), value.ctypes.data, value.size, value
    if isinstance(value, int):
        return types.intp, value, 0, None
    each = list(map(Pinned, value if isinstance(value, list) else [value]))
    (kind,), addresses = {one.kind for one in each}, np.array(each, np.int64)
    if isinstance(value, list):
        return Span(kind), addresses.ctypes.data, len(each), (each, addresses)
    return kind, each[0], 0, each


class _Fields(types.Type):
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.name, *self.fields.items()


register_model(_Fields)(models.OpaqueModel)
typeof_impl.register(Pinned, lambda pinned, context: pinned.kind)


@unbox(_Fields)
def _unbox(kind: _Fields, pinned: Any, call: Any) -> Any:
    return NativeValue(call.pyapi.long_as_voidptr(pinned))


@infer_getattr
class _FieldType(AttributeTemplate):
    key = _Fields

    def generic_resolve(self, kind: _Fields, name: str) -> Any:
        return kind.fields.get(name)


@lower_getattr_generic(_Fields)
def _read_field(context: Any, builder: Any, kind: _Fields, pinned: Any, name: str) -> Any:
    field = context.get_value_type(kind.fields[name])
    place = builder.gep(pinned, [cgutils.intp_t(16 * list(kind.fields).index(name))])
    value = builder.load(builder.bitcast(place, field.as_pointer()))
    # No store can change it, so it may stay in a register.
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value
