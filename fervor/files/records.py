"""JSON Lines, which streams, and JSON, which is read whole."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.nesting import TOO_DEEP, flat, reviews_inside
from fervor.files.stream import end_of_lines, parse_blocks
from fervor.files.table import ROWS, Table, strings

LINE = re.compile(rb'\s*(?:\{[^\r\n]*\}|"[^\r\n]*")[ \t]*[\r\n]')
DECODER = msgspec.json.Decoder()
SPACE = re.compile(r"\s*")


class Records:
    """A table that converts only the columns that are asked for."""

    def __init__(self, values: list[Any]) -> None:
        rows = [v if type(v) is dict else {"text": v} if type(v) is str else {} for v in values]
        if dict in map(type, chain.from_iterable(map(dict.values, rows))):
            rows = [dict(flat(row)) for row in rows]
        self.rows = rows
        self.column_names = list(dict.fromkeys(chain.from_iterable(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> pa.Array:
        return strings([row.get(name) for row in self.rows])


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
    wrapped = None
    for values in filter(None, parts):
        if wrapped is None:
            wrapped = reviews_inside(values[0]) is not None
        if wrapped:
            pages = ((value, reviews_inside(value)) for value in values)
            values = [row for value, page in pages for row in ([value] if page is None else page)]
        for start in range(0, len(values), ROWS):
            yield Records(values[start : start + ROWS])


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
