"""Which column is the text, the rating and so on: by its name first, and then by its cells."""

import re
import shlex
from collections.abc import Callable
from statistics import fmean

import pyarrow.compute as pc

from fervor.errors import FervorError
from fervor.files.layout import ROLES, Layout
from fervor.files.names import PATTERNS, rank
from fervor.files.table import Table
from fervor.files.values import parse_rating, parse_time

SAMPLE = 200
NO_VALUE = {"", "-", "n/a", "na", "nan", "null", "none"}
LINK_OR_NUMBER = re.compile(r"https?://\S+|-?\d[\d.,:/TZ+ -]*")
SPREADSHEET_DAY = re.compile(r"[2-7]\d{4}(?:\.\d+)?")  # days since 1900: 1954 to 2119


def _is_time(cell: str) -> bool:
    return bool(parse_time(cell, day_first=True) or SPREADSHEET_DAY.fullmatch(cell))


FITS: dict[str, Callable[[str], object]] = {
    "text": lambda cell: not LINK_OR_NUMBER.fullmatch(cell),
    "rating": parse_rating,
    "time": _is_time,
}


def find_columns(table: Table, layout: Layout, known: dict[str, str]) -> dict[str, str]:
    """`known`, with the roles that it lacks and `table` has."""
    found = dict(known)
    for role in ROLES:
        if name := _named(table, layout.column(role)):
            found.setdefault(role, name)
    for role in ROLES:
        if role not in found and layout.column(role) is None:
            free = [name for name in table.column_names if name not in found.values()]
            if name := _best(table, free, role):
                found[role] = name
    if "text" not in found:
        raise no_column("text", table, layout)
    return found


def check_named(table: Table, layout: Layout, found: dict[str, str]) -> None:
    """Every column that the user named must be there."""
    for role in ROLES:
        if role not in found and layout.column(role) not in (None, "none"):
            raise no_column(role, table, layout)


def no_column(role: str, table: Table, layout: Layout) -> FervorError:
    given = layout.column(role)
    cause = f"There is no column {given!r}" if given else f"Cannot tell which column is the {role}"
    names = ", ".join(shlex.quote(name[:60]) for name in table.column_names[:100]) or "none"
    hint = " If those are a review, add --no-header." if role == "text" else ""
    return FervorError(f"{cause}. The columns are: {names}. Give --{role}-column NAME.{hint}")


def options_by_content(table: Table) -> str:
    """The options that would read a table with no header."""
    samples = {name: _sample(table, name) for name in table.column_names}
    filled = {name: cells for name, cells in samples.items() if cells}
    small = [name for name, cells in filled.items() if all(len(c) < 4 or " " in c for c in cells)]
    ratings = [
        name
        for name in small
        if _mostly(parse_rating, filled[name])
        and filled[name] != [str(row + 1) for row in range(len(filled[name]))]
    ]
    times = [name for name, cells in filled.items() if _mostly(parse_time, cells)]
    rest = [name for name in filled if name not in ratings + times]
    text, *others = sorted(rest or samples, key=lambda name: -_words(samples[name]))
    titles = [name for name in others if _words(samples[name]) > 2.5]
    guesses = {"text": [text], "title": titles, "rating": ratings, "time": times}
    options = (f"--{role}-column {names[0]}" for role, names in guesses.items() if names)
    return " ".join(["--no-header", *options])


def _named(table: Table, given: str | None) -> str | None:
    names = table.column_names
    if given is None or given in names:
        return given
    if given.isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    return next((name for name in names if name.strip().lower() == given.strip().lower()), None)


def _best(table: Table, names: list[str], role: str) -> str | None:
    ranks = {name: place for name in names if (place := rank(name, role)) is not None}
    samples = {name: _sample(table, name) for name in ranks}
    # An empty column may fill later, but one that has cells to show comes first.
    order = {
        name: (not cells and role != "text", ranks[name])
        for name, cells in samples.items()
        if not cells or _fits(role, cells) or (role, ranks[name]) == ("text", 0)
    }
    best = [name for name in order if order[name] == min(order.values())]
    if len(best) > 1 and role == "text":
        best.sort(key=lambda name: -_words(samples[name]))
        return best[0] if _words(samples[best[0]]) >= 2 * _words(samples[best[1]]) else None
    if len(best) > 1 and role == "rating" and ranks[best[0]] == len(PATTERNS[role]) - 1:
        return None  # "Food rating" and "Service rating"
    return best[0] if best else None


def _fits(role: str, cells: list[str]) -> bool:
    if role == "id":  # one that repeats is a product's
        return len(set(cells)) > len(cells) / 2
    return _mostly(FITS.get(role, bool), cells)


def _sample(table: Table, name: str) -> list[str]:
    column = table[name]
    cells = column.filter(pc.not_equal(column, ""))[:SAMPLE].to_pylist()
    return [cell.strip()[:1000] for cell in cells if cell.strip().lower() not in NO_VALUE]


def _mostly(test: Callable[[str], object], cells: list[str]) -> bool:
    return sum(bool(test(cell)) for cell in cells) >= len(cells) / 2


def _words(cells: list[str]) -> float:
    return fmean(len(cell.split()) for cell in cells) if cells else 0
