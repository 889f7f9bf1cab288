"""JSON: a record a line, an array, an array inside an API's answer, or the App Store's feed."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.names import is_usual
from fervor.files.stream import end_of_lines, parse_blocks
from fervor.files.table import ROWS, Table, strings

DEEPEST = 32
DECODER = msgspec.json.Decoder()
SPACE = re.compile(r"\s*")


class Records:
    """A table that converts only the columns that are asked for."""

    def __init__(self, rows: list[dict[str, Any]]) -> None:
        if dict in map(type, chain.from_iterable(map(dict.values, rows))):
            rows = [dict(_flat(row)) for row in rows]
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

    if re.match(rb'\s*(?:\{[^\r\n]*\}|"[^\r\n]*")[ \t]*[\r\n]', head):
        for values in parse_blocks(chain([head], blocks), parse_lines):
            yield Records(_reviews(values))
    else:
        rows = _reviews(_decode(b"".join([head, *blocks]), line))
        yield from (Records(rows[start : start + ROWS]) for start in range(0, len(rows), ROWS))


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
        raise _too_deep() from None
    except ValueError as error:
        raise FervorError(f"A number in the JSON cannot be read: {error}") from None
    return values


def _reviews(values: list[Any]) -> list[dict[str, Any]]:
    """The reviews among top-level values, which are alike: all reviews, or all pages of them."""
    if values and _inside(values[0]) is not None:
        pages = ((value, _inside(value)) for value in values)
        values = list(chain.from_iterable([v] if page is None else page for v, page in pages))
    return [value if type(value) is dict else {"text": value} for value in values]


def _inside(value: Any) -> list[Any] | None:
    """The reviews that `value` wraps, or None if it is one itself."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if isinstance(feed := value.get("feed"), dict):
        entries = feed.get("entry", [])
        entries = entries if isinstance(entries, list) else [entries]
        # Older feeds start with an entry about the app itself.
        return [_from_feed(e) for e in entries if isinstance(e, dict) and "im:name" not in e]
    if value and all(isinstance(cells, dict) and "0" in cells for cells in value.values()):
        rows = next(iter(value.values()))  # pandas saves column by column
        return [{name: cells.get(row) for name, cells in value.items()} for row in rows]
    fields = dict(_flat(value))
    if any(isinstance(field, str) and is_usual(name, "text") for name, field in fields.items()):
        return None
    lists = {
        name: field
        for name, field in fields.items()
        if isinstance(field, list) and (is_usual(name, "text") or dict in map(type, field[:1]))
    }
    best = max(lists, key=lambda name: ("review" in name.lower(), len(lists[name])), default=None)
    return None if best is None else lists[best]


def _from_feed(entry: dict[str, Any]) -> dict[str, Any]:
    return {name.removesuffix(".label"): value for name, value in _flat(entry)}


def _flat(record: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    if depth > DEEPEST:
        raise _too_deep()
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value


def _too_deep() -> FervorError:
    return FervorError(f"The JSON is nested more than {DEEPEST} deep. Flatten it.")
