"""JSON Lines, which streams, and JSON, which is read whole."""

import json
import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

import msgspec
import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.names import is_usual, usual_roles
from fervor.files.nesting import TOO_DEEP, Record, find_reviews
from fervor.files.stream import end_of_lines, parse_blocks
from fervor.files.table import ROWS, Table, strings

LINE = re.compile(rb'\s*(?:\{[^\r\n]*\}|"[^\r\n]*")[ \t]*[\r\n]')
DECODER = msgspec.json.Decoder()
SPACE = re.compile(r"\s*")


class Records:
    """A table that converts only the columns that are asked for."""

    def __init__(self, rows: list[Record]) -> None:
        self.rows = rows
        # Most often the first row has every name, which a union shows sooner than a walk.
        alike = rows and len(rows[0]) == len(set().union(*rows))
        self.column_names = list(rows[0] if alike else dict.fromkeys(chain.from_iterable(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> pa.Array:
        return strings(list(map(dict.get, self.rows, repeat(name))))


def read_json(head: bytes, blocks: Iterator[bytes]) -> Iterator[Table]:
    line = 1

    def parse_lines(data: bytes, last: bool) -> tuple[list[Any], int]:
        nonlocal line
        whole = data if last else data[: end_of_lines(data)]
        values = _decode(whole, line)
        line += whole.count(b"\n")
        return values, len(whole)

    if LINE.match(head):
        parts = parse_blocks(chain([head], blocks), parse_lines)
    else:
        parts = iter([_decode(b"".join([head, *blocks]), line)])
    for values in filter(None, parts):
        yield from records(values)


def records(values: list[Any]) -> Iterator[Records]:
    rows = find_reviews(values)
    for start in range(0, len(rows), ROWS):
        table = Records(rows[start : start + ROWS])
        if sum(is_usual(name, "text") for name in table.column_names) > 1:
            table = Records(_named_alike(table.rows))
        yield table


def _named_alike(rows: list[Record]) -> list[Record]:
    """Reviews from two sources name their fields in two ways. All get the first one's names."""
    first = next(roles for row in rows if "text" in (roles := usual_roles(tuple(row))))

    def renamed(row: Record) -> Record:
        names = {name: first.get(role, name) for role, name in usual_roles(tuple(row)).items()}
        return {names.get(name, name): value for name, value in row.items()}

    return [row if first["text"] in row else renamed(row) for row in rows]


def _decode(data: bytes, first_line: int) -> list[Any]:
    try:
        return DECODER.decode_lines(data)
    except (ValueError, RecursionError):
        pass
    # Python's parser is slower, but names the line, and takes NaN and an emoji cut in half.
    text, values, end = data.decode(errors="replace").rstrip(), [], 0
    try:
        while (space := SPACE.match(text, end)) and space.end() < len(text):
            value, end = json.JSONDecoder(strict=False).raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        start = first_line + text.count("\n", 0, space.end() if space else 0)
        raise FervorError(
            f"The value that starts on line {start} is not valid JSON ({error.msg}: line "
            f"{first_line + error.lineno - 1}, column {error.colno}). Mend or remove it."
        ) from None
    except RecursionError:
        raise FervorError(TOO_DEEP) from None
    except ValueError as error:
        raise FervorError(f"A number in the JSON cannot be read: {error}") from None
    return values
