"""What every format becomes: tables whose cells are strings, or null."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from typing import Protocol

import pyarrow as pa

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
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):
        return pa.array([cell(value) for value in values], pa.string())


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
