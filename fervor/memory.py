"""The kernel's tables laid out in memory for look-ups all over them."""

import contextlib
import ctypes
import math
import mmap
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from xxhash import xxh3_128_digest

from fervor.kernel.machine import CACHE_LINE
from fervor.low_rank import LowRank

_HUGE_PAGE = 2 << 20
_IN_USE = WeakValueDictionary[Any, np.ndarray]()  # by content
Tuple = TypeVar("Tuple", bound=tuple)


def laid_out(tables: Tuple) -> Tuple:
    """A copy of a named tuple of arrays, each in the type of its field's default.

    Equal arrays are held once. Adapting a model changes few, so a worker can hold it beside the
    one that it replaces.
    """
    release_freed_memory()  # that which making the tables took
    fields: list[Any] = []
    for value, default in zip(tables, type(tables)(), strict=True):
        is_array = isinstance(default, np.ndarray)
        fields.append(_shared(value, default.dtype) if is_array else laid_out(value))
    return type(tables)(*fields)


def release_freed_memory() -> None:
    """glibc would keep freed pages, such as those of a bundle's arrays once they are tables."""
    with contextlib.suppress(AttributeError, OSError, TypeError):  # any other C library
        ctypes.CDLL(None).malloc_trim(0)


def _shared(value: np.ndarray | LowRank, dtype: np.dtype) -> np.ndarray:
    copy = np.ndarray(value.shape, dtype, _room(math.prod(value.shape) * dtype.itemsize))
    if isinstance(value, LowRank):
        value.expand_into(copy)
    else:
        copy[:] = value
    copy.flags.writeable = False
    return _IN_USE.setdefault((copy.shape, dtype, xxh3_128_digest(copy.data)), copy)


def _room(size: int) -> np.ndarray:
    """It starts on a cache line, so that no row straddles one more than it must.

    Huge pages spare most look-ups a walk of the page tables. Each is at least half used.
    """
    huge = round(size / _HUGE_PAGE) * _HUGE_PAGE
    if not huge:
        room = np.empty(size + CACHE_LINE, np.uint8)
        return room[-room.ctypes.data % CACHE_LINE :]
    block = mmap.mmap(-1, max(size, huge) + _HUGE_PAGE, access=mmap.ACCESS_COPY)
    room = np.frombuffer(block, np.uint8)
    start = -room.ctypes.data % _HUGE_PAGE
    with contextlib.suppress(AttributeError, OSError):  # where the system has none
        block.madvise(mmap.MADV_HUGEPAGE, start, huge)
    return room[start:]
