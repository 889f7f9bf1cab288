"""Where the reviews lie in a JSON value: an array, an API's answer, the App Store's feed."""

import re
from collections.abc import Iterator
from typing import Any

from fervor.errors import FervorError
from fervor.files.names import NEVER, is_usual

DEEPEST = 32
TOO_DEEP = f"The JSON is nested more than {DEEPEST} deep. Flatten it."


def flat(record: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each field by its path, such as `payload.body`."""
    if depth > DEEPEST:
        raise FervorError(TOO_DEEP)
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value


def reviews_inside(value: Any) -> list[Any] | None:
    """The reviews that `value` wraps, or None if it is one itself."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if isinstance(value.get("feed"), dict):
        return _from_feed(value["feed"].get("entry", []))
    if value and all(isinstance(part, dict) for part in value.values()):
        if all(re.search(r"\d", key) for key in value):  # keyed by id
            return list(value.values())
        rows = next(iter(value.values()))
        if rows and all(map(str.isdecimal, rows)):  # column by column, as pandas saves it
            return [{name: cells.get(row) for name, cells in value.items()} for row in rows]
    if _has_text(value):
        return None
    lists = {name: part for name, part in flat(value) if _lists_reviews(name, part)}
    best = max(lists, key=lambda name: ("review" in name.lower(), len(lists[name])), default=None)
    return None if best is None else lists[best]


def _has_text(value: Any) -> bool:
    fields = flat(value) if isinstance(value, dict) else ()
    return any(isinstance(part, str | None) and is_usual(name, "text") for name, part in fields)


def _lists_reviews(name: str, part: Any) -> bool:
    if not isinstance(part, list) or NEVER.search(name.lower()):
        return False
    key = name.rpartition(".")[2]
    return is_usual(key, "text") or key in ("data", "results") or any(map(_has_text, part[:10]))


def _from_feed(entries: Any) -> list[dict[str, Any]]:
    """A lone entry comes without its list, and older feeds start with one about the app."""
    return [
        {name.removesuffix(".label"): part for name, part in flat(entry)}
        for entry in (entries if isinstance(entries, list) else [entries])
        if isinstance(entry, dict) and "im:name" not in entry
    ]
