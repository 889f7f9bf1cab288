"""JSON for many rows at once, from a shape whose fields may be whole columns.

A struct for each row, and an object for each of its numbers, would cost more than scoring does.
So msgspec writes the shape once, with a hole for each column, and a compiled loop fills the holes.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from fervor.kernel.jit import kernel_entry, step
from fervor.kernel.machine import copy_bytes
from fervor.kernel.spans import span

Positions = NDArray[np.int64]
DECIMALS = 4  # of an array of floats
UNIT = 10**DECIMALS
LONGEST_NUMBER = 21  # bytes
HOLE = b"\0"  # which JSON would escape
TEXT, INTEGER, DECIMAL = range(3)
MINUS, POINT, ZERO = b"-.0"
_encode_lines = msgspec.json.Encoder().encode_lines


class Column:
    """Row `n` is `data[starts[n]:ends[n]]`, or None if that has the length -1."""

    def __init__(self, data: bytes | memoryview, starts: Positions, ends: Positions) -> None:
        self.data, self.starts, self.ends = data, starts, ends

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Any) -> "Column":
        return Column(self.data, self.starts[rows], self.ends[rows])

    def arrays(self) -> tuple[NDArray[np.uint8], Positions, Positions]:
        """For compiled code."""
        return np.frombuffer(self.data, np.uint8), self.starts, self.ends

    def values(self) -> list[Any]:
        data, spans = bytes(self.data), zip(self.starts.data, self.ends.data, strict=True)
        return [data[start:end] if end >= start else None for start, end in spans]


def joined(values: Sequence[bytes | None]) -> Column:
    sizes = np.array([-1 if value is None else len(value) for value in values], np.int64)
    taken = np.maximum(sizes, 0)
    starts = taken.cumsum() - taken
    return Column(b"".join(filter(None, values)), starts, starts + sizes)


def column(values: Any) -> Any:
    """The JSON of anything that msgspec can write."""
    data = _encode_lines(values)
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return Column(data, np.concatenate(([0], ends + 1))[:-1], ends)


def encode(shape: Any, count: int) -> Column:
    """`shape` may hold Columns, and arrays of integers or finite floats, each of `count` rows."""
    data, bounds = _encode(shape, count)
    return Column(data, bounds[:-1], bounds[1:] - 1)


def encode_lists(shape: Any, sizes: Positions) -> Any:
    """A field that is, in row `n`, a list of the next `sizes[n]` rows of `shape`."""
    stops = sizes.cumsum()
    data, bounds = _encode(shape, int(sizes.sum()))
    return [Column(data, bounds[stops - sizes], bounds[stops] - (sizes > 0))]


def _encode(shape: Any, count: int) -> tuple[memoryview, Positions]:
    """The rows, each with a comma after it, and the bounds between them."""
    columns: list[Any] = []

    def hole(column: Any) -> msgspec.Raw:
        columns.append(column)
        return msgspec.Raw(HOLE)

    template = msgspec.json.encode(shape, enc_hook=hole) + b","
    holes = np.flatnonzero(np.frombuffer(template + HOLE, np.uint8) == 0)
    texts: list[bytes | memoryview] = [template]
    size = len(template)
    kinds, cells = np.empty(len(columns), np.int64), np.empty((len(columns), 2, count), np.int64)
    for n, each in enumerate(columns):
        if isinstance(each, Column):
            kinds[n], cells[n, 0], cells[n, 1] = TEXT, each.starts + size, each.ends + size
            texts.append(each.data)
            size += len(each.data)
        elif each.dtype.kind == "i":
            kinds[n], cells[n, 0] = INTEGER, each
        else:
            kinds[n], cells[n, 0] = DECIMAL, np.rint(each * UNIT)
    starts, ends = cells[kinds == TEXT].sum(axis=(0, 2))
    room = count * (len(template) + LONGEST_NUMBER * len(columns)) + ends - starts
    out, bounds = np.empty(room, np.uint8), np.zeros(count + 1, np.int64)
    _fill(out, bounds, b"".join(texts), holes, kinds, cells)
    return out.data[: bounds[-1]].toreadonly(), bounds


@kernel_entry
def _fill(out: Any, bounds: Any, text: Any, holes: Any, kinds: Any, cells: Any) -> None:
    _fill_rows(span(out), span(bounds), span(text), span(holes), span(kinds), span(cells))


@step
def _fill_rows(out: Any, bounds: Any, text: Any, holes: Any, kinds: Any, cells: Any) -> None:
    """`text` begins with the template. A column's cells are its numbers, or its spans of `text`."""
    count, at = len(bounds) - 1, 0
    for row in range(count):
        at = _write(out, at, text[: holes[0]])
        for n in range(len(kinds)):
            cell = cells[2 * n * count + row]
            if kinds[n] == TEXT:
                at = _write(out, at, text[cell : cells[(2 * n + 1) * count + row]])
            else:
                at = _write_number(out, at, cell, kinds[n] == DECIMAL)
            at = _write(out, at, text[holes[n] + 1 : holes[n + 1]])
        bounds[row + 1] = at


@step
def _write(out: Any, at: int, text: Any) -> int:
    copy_bytes(out[at:], text)
    return at + len(text)


@step
def _write_number(out: Any, at: int, number: int, decimal: bool) -> int:
    """A decimal is given in `UNIT`s, and has no trailing zero but the one of a whole number."""
    out[at] = MINUS
    at += number < 0
    size = np.uint64(abs(number))
    if not decimal:
        return _write_digits(out, at, size)
    at = _write_digits(out, at, size // np.uint64(UNIT))
    end = _write_digits(out, at, size % np.uint64(UNIT) + np.uint64(UNIT))
    out[at] = POINT  # in place of the leading 1
    while end > at + 2 and out[end - 1] == ZERO:
        end -= 1
    return end


@step
def _write_digits(out: Any, at: int, number: Any) -> int:
    ten, end = np.uint64(10), at + 1
    rest = number // ten
    while rest:
        rest, end = rest // ten, end + 1
    for place in range(end - 1, at - 1, -1):
        out[place], number = np.uint64(ZERO) + number % ten, number // ten
    return end
