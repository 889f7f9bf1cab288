"""What every format becomes: tables whose cells are strings, or null."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

ROWS = 8192  # in a table, for formats that are not read in blocks of bytes
SURROGATE = re.compile("[\ud800-\udfff]")


class Table(Protocol):
    """The part of `pyarrow.RecordBatch` that the reader needs."""

    @property
    def column_names(self) -> list[str]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, name: str) -> pa.Array: ...


def cell(value: object) -> str | None:
    """A value as its user sees it: a workbook holds 5 as 5.0."""
    if value is None or value != value:  # NaN is how pandas writes an empty cell
        return None
    if isinstance(value, str):  # JSON can hold half an emoji, and UTF-8 cannot
        return SURROGATE.sub("\ufffd", value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list) and (len(value) < 2 or all(type(part) is str for part in value)):
        return "\n".join(cell(part) or "" for part in value) or None  # as scrapers save a field
    if isinstance(value, list | dict | bool):
        return cell(json.dumps(value, ensure_ascii=False, default=str))
    if isinstance(value, float) and value.is_integer():  # a long id, with no exponent
        return str(int(Decimal(repr(value))))
    return str(value)


def strings(values: Sequence[object]) -> pa.Array:
    with suppress(pa.ArrowException, UnicodeError):
        return pa.array(values, pa.string())
    if set(map(type, values)) <= {int, float, type(None)}:
        with suppress(pa.ArrowException, OverflowError):
            return as_strings(pa.array(values))
    return pa.array([cell(value) for value in values], pa.string())


def as_strings(column: pa.Array) -> pa.Array:
    """As `cell` would write each value, but quickly."""
    if pa.types.is_timestamp(column.type) and column.type.tz:  # Arrow is slow to write zones
        in_utc = column.cast(pa.timestamp(column.type.unit)).cast(pa.string())
        return pc.binary_join_element_wise(in_utc, "Z", "")
    if pa.types.is_floating(column.type):  # as pandas saves whole numbers with gaps
        column = pc.if_else(pc.is_nan(column), None, column)
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
    with suppress(pa.ArrowException):  # lists, and bytes that are not text
        written = column.cast(pa.string())
        if (
            not pa.types.is_floating(column.type)
            or not pc.match_substring(written, "e+").true_count
        ):
            return written
    return pa.array(map(cell, column.to_pylist()), pa.string())


def from_rows(rows: Sequence[Sequence[object]], names: list[str]) -> Table:
    """Short rows are filled with empty cells."""
    columns = ([row[i] if i < len(row) else "" for row in rows] for i in range(len(names)))
    return pa.record_batch([strings(column) for column in columns], names)


def to_list(column: pa.Array) -> list:
    if column.null_count and pa.types.is_floating(column.type):
        return column.to_pylist()  # numpy has NaN for null
    return column.to_numpy(zero_copy_only=False).tolist()  # many times faster than to_pylist


def each_distinct(cells: pa.Array, read: Callable[[str], object], kind: pa.DataType) -> pa.Array:
    """`read` of every cell, called once for each distinct one. Null stays null."""
    coded = cells.dictionary_encode()
    return pa.array(list(map(read, to_list(coded.dictionary))), kind).take(coded.indices)
