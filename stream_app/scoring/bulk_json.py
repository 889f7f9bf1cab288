"""Many JSON objects of one shape, from a struct whose fields hold whole columns.

On short reviews, a Python object for each number and phrase of an alert costs more than scoring.
So msgspec encodes the struct once, with a hole for each column, and a kernel fills that in for
every row. Strings are msgspec's work too: the kernel only copies them, and writes digits.
"""

import itertools
from typing import Any

import msgspec
import numpy as np
from numba import uint64

from fervor.kernel.jit import entry, step
from fervor.kernel.machine import copy_bytes

WHOLE, DECIMAL, ENCODED, END = range(4)  # the holes: bytes that JSON never has
_TEN, _UNIT = uint64(10), uint64(10_000)
_LONGEST_NUMBER = 21
_encode_lines = msgspec.json.Encoder().encode_lines


class Encoded:
    """A column whose row `n` is `data[bounds[n]:bounds[n + 1]]`, less the last byte."""

    def __init__(self, data: bytes | memoryview, bounds: np.ndarray, frame: bytes = b"%c") -> None:
        self.data, self.bounds, self.hole = data, bounds, frame % ENCODED


def column(values: list[Any] | np.ndarray) -> Any:
    """An array is of numbers, written to four decimals. A list is of whatever msgspec encodes."""
    if isinstance(values, np.ndarray):
        return values
    data = _encode_lines(values)
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return Encoded(data, np.concatenate(([0], breaks + 1)))


def lists(items: msgspec.Struct, sizes: np.ndarray) -> Any:
    """A column of lists, each of which takes the next so many rows of `items`."""
    data, bounds = _encode(items)
    return Encoded(data, bounds[np.concatenate(([0], sizes.cumsum()))], b"[%c]")


def encode_rows(shape: msgspec.Struct) -> list[bytes]:
    """It needs a column of each kind. A field that is no column is the same in every row."""
    data, bounds = _encode(shape)
    return [data[a : b - 1].tobytes() for a, b in itertools.pairwise(bounds.tolist())]


def _encode(shape: msgspec.Struct) -> tuple[memoryview, np.ndarray]:
    """The rows, each with a comma after it, and their bounds."""
    numbers, bounds, data = [], [], bytearray()

    def hole(values: np.ndarray | Encoded) -> msgspec.Raw:
        if isinstance(values, Encoded):
            bounds.append(values.bounds + len(data))
            data.extend(values.data)
            return msgspec.Raw(values.hole)
        decimal = values.dtype.kind == "f"
        numbers.append(np.rint(values * _UNIT) if decimal else values)
        return msgspec.Raw(b"%c" % (DECIMAL if decimal else WHOLE))

    template = np.frombuffer(msgspec.json.encode(shape, enc_hook=hole) + b",%c" % END, np.uint8)
    holes, table = np.flatnonzero(template <= END), np.array(numbers, np.int64)
    rows, longest = table.shape[1], len(template) + _LONGEST_NUMBER * len(table)
    out, ends = np.empty(len(data) + rows * longest, np.uint8), np.zeros(rows + 1, np.int64)
    _fill(template, holes, table, np.frombuffer(data, np.uint8), np.array(bounds), out, ends)
    return out[: ends[-1]].data, ends


@entry
def _fill(
    template: np.ndarray,
    holes: np.ndarray,
    numbers: np.ndarray,
    data: np.ndarray,
    bounds: np.ndarray,
    out: np.ndarray,
    ends: np.ndarray,
) -> None:
    """`numbers` and `bounds` are [column, row], each in the order of its holes."""
    size = 0
    for row in range(len(ends) - 1):
        start = number = encoded = 0
        for hole in holes:
            size = _copy(out, size, template, start, hole)
            start = hole + 1
            if template[hole] == ENCODED:
                size = _copy(out, size, data, bounds[encoded, row], bounds[encoded, row + 1] - 1)
                encoded += 1
            elif template[hole] != END:
                size = _write(out, size, numbers[number, row], template[hole] == DECIMAL)
                number += 1
        ends[row + 1] = size


@step
def _copy(out: np.ndarray, at: int, source: np.ndarray, start: int, stop: int) -> int:
    size = max(stop - start, 0)  # an empty list has no last comma to leave out
    copy_bytes(out, at, source, start, size)
    return at + size


@step
def _write(out: np.ndarray, at: int, number: int, decimal: bool) -> int:
    """A decimal comes times `_UNIT`, and keeps no trailing zero but that of "1.0"."""
    out[at] = ord("-")
    at, size = at + (number < 0), uint64(abs(number))
    if not decimal:
        return _digits(out, at, size)
    point = _digits(out, at, size // _UNIT)
    at = _digits(out, point, size % _UNIT + _UNIT)  # a leading 1 keeps the zeros after it
    out[point] = ord(".")
    while at > point + 2 and out[at - 1] == ord("0"):
        at -= 1
    return at


@step
def _digits(out: np.ndarray, at: int, number: int) -> int:
    end, power = at + 1, _TEN
    while number >= power:
        end, power = end + 1, power * _TEN
    for place in range(end - 1, at - 1, -1):
        out[uint64(place)], number = ord("0") + number % _TEN, number // _TEN
    return end
