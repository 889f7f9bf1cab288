"""What every format becomes: tables whose cells are strings, or null."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fervor.files.layout import Tell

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
    if isinstance(value, list | dict | bool):
        return cell(json.dumps(value, ensure_ascii=False, default=str))
    return str(value).removesuffix(".0")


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
    return column.to_numpy(zero_copy_only=False).tolist()  # many times faster than to_pylist


def without_empty_rows(tables: Iterator[pa.RecordBatch], tell: Tell) -> Iterator[Table]:
    """A row of empty cells is layout. In a lone column, it is a review with no text."""
    empty = 0
    for table in tables:
        if table.num_columns > 1:
            used = np.any([pc.binary_length(cells).to_numpy() for cells in table.columns], axis=0)
            empty += len(table) - used.sum()
            table = table if used.all() else table.filter(used)
        yield table
    if empty:
        tell(f"Skipped {empty} empty row(s).")
