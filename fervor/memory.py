"""The kernel's tables laid out in memory for look-ups all over them."""

import contextlib
import ctypes
import math
import mmap
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from fervor.low_rank import LowRank

_CACHE_LINE = 64
Tuple = TypeVar("Tuple", bound=tuple)


def laid_out(tables: Tuple) -> Tuple:
    """A copy of a named tuple of arrays in one block, each in the type of its field's default.

    Each array starts on a cache line, so that no row straddles one more than it must. The block
    asks for huge pages, which spare most look-ups a walk of the page tables.
    """
    release_freed_memory()  # that which making the tables took
    block = mmap.mmap(-1, _size(tables) + _CACHE_LINE, access=mmap.ACCESS_COPY)
    with contextlib.suppress(AttributeError, OSError):  # where the system has none
        block.madvise(mmap.MADV_HUGEPAGE)
    return _copied(tables, np.frombuffer(block, np.uint8))


def release_freed_memory() -> None:
    """glibc would keep freed pages, such as those of a bundle's arrays once they are tables."""
    with contextlib.suppress(AttributeError, OSError, TypeError):  # any other C library
        ctypes.CDLL(None).malloc_trim(0)


def _size(value: Any, default: Any = None) -> int:
    if isinstance(default, np.ndarray):
        return math.ceil(math.prod(value.shape) * default.itemsize / _CACHE_LINE) * _CACHE_LINE
    return sum(_size(*field) for field in _fields(value))


def _copied(value: Any, room: np.ndarray, default: Any = None) -> Any:
    if isinstance(default, np.ndarray):
        copy = np.ndarray(value.shape, default.dtype, room)
        if isinstance(value, LowRank):
            value.expand_into(copy)
        else:
            copy[:] = value
        return copy
    copies = []
    for part, its_default in _fields(value):
        copies.append(_copied(part, room, its_default))
        room = room[_size(part, its_default) :]
    return type(value)(*copies) if copies else value


def _fields(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each field of a named tuple with its default. Anything else has none."""
    for name, default in getattr(value, "_field_defaults", {}).items():
        yield getattr(value, name), default
