"""Which column is the text, the rating and so on: by its name first, and then by its cells."""

import re
import shlex
from collections.abc import Callable, Iterator
from statistics import fmean

import pyarrow.compute as pc

from fervor.errors import FervorError
from fervor.files.dates import parse_time
from fervor.files.layout import ROLES, Layout
from fervor.files.names import NEVER, PATTERNS, is_usual, rank
from fervor.files.table import Table
from fervor.files.values import parse_rating

SAMPLE = 200
NO_VALUE = {"", "-", "n/a", "na", "nan", "nat", "null", "none"}
NUMBER = re.compile(r"-?\d[\d.,:/TZ+ -]*")  # or a date
LINK_OR_NUMBER = re.compile(rf"https?://\S+|{NUMBER.pattern}")
RAW_JSON = re.compile(r"\[?\s*\{\s*[\"']")
SPREADSHEET_DAY = re.compile(r"[2-7]\d{4}(?:\.\d+)?")  # days since 1900: 1954 to 2119
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|\S+")  # some scripts have no spaces
AGO = re.compile(r"(\w+ ){2,3}ago|(vor|il y a|hace|há) \w+ \w+|\w+ \w+ (fa|назад|geleden)")
QUESTION = re.compile(r"[?:？]|\b(you|your|please|why|what|how|of|for)\b", re.IGNORECASE)


def _is_time(cell: str) -> bool:
    return bool(parse_time(cell, day_first=True) or SPREADSHEET_DAY.fullmatch(cell))


FITS: dict[str, Callable[[str], object]] = {
    "text": lambda cell: not LINK_OR_NUMBER.fullmatch(cell),
    "rating": parse_rating,
    "time": _is_time,
}


def find_columns(table: Table, layout: Layout, known: dict[str, str]) -> dict[str, str]:
    """The column of each role. Those `known` from the file's earlier tables keep their roles."""
    found = {role: name for role, name in known.items() if name in table.column_names}
    for role in ROLES:
        for given in layout.columns(role):
            if name := named(table, given):
                found.setdefault(role, name)
    for role in ROLES:
        if role not in found and not layout.columns(role):
            free = [name for name in table.column_names if name not in found.values()]
            if name := _best(table, free, role):
                found[role] = name
    if "text" not in found and not known and not layout.columns("text"):
        found = _by_content(table, layout, found)
    if "text" not in found and not known:
        raise no_column("text", table, layout, *layout.columns("text")[:1])
    return found


def no_column(role: str, table: Table, layout: Layout, given: str | None = None) -> FervorError:
    cause = f"There is no column {given!r}" if given else f"Cannot tell which column is the {role}"
    names = [shlex.quote(name[:40]) for name in table.column_names]
    listed = ", ".join(names[:25]) + (f" and {len(names) - 25:,} more" if names[25:] else "")
    fix = layout.spell(**{f"{role}_column": "NAME"})
    hint = f" If those are a review, add {layout.spell(no_header=True)}." if role == "text" else ""
    return FervorError(f"{cause}. The columns are: {listed or 'none'}. Give {fix}.{hint}")


def unreadable_columns(table: Table, layout: Layout, role: str) -> Iterator[str]:
    """Of a role that has no column: a message for each that has its name, but not its cells."""
    for name in table.column_names:
        if is_usual(name, role) and not layout.columns(role) and (cells := _sample(table, name)):
            odd = next((cell for cell in cells if not FITS[role](cell)), None)
            if odd:
                yield f"Left out {name!r}, as {role}s such as {odd[:60]!r} cannot be read."


def options_by_content(table: Table) -> dict[str, str]:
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
    text, *others = sorted(rest or samples, key=lambda name: -words(samples[name]))
    titles = [name for name in others if words(samples[name]) > 2.5]
    guesses = {"text": [text], "title": titles, "rating": ratings, "time": times}
    return {f"{role}_column": names[0] for role, names in guesses.items() if names}


def named(table: Table, given: str) -> str | None:
    names = table.column_names
    if given in names:
        return given
    if given.isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    return next((name for name in names if name.strip().lower() == given.strip().lower()), None)


def words(cells: list[str]) -> float:
    return fmean(len(WORD.findall(cell)) for cell in cells) if cells else 0


def _best(table: Table, names: list[str], role: str) -> str | None:
    ranks = {name: place for name in names if (place := rank(name, role)) is not None}
    samples = {name: _sample(table, name) for name in ranks}
    # An empty column may fill later, but one that has cells to show comes first.
    order = {
        name: (not cells and role != "text", ranks[name])
        for name, cells in samples.items()
        if not cells or _fits(role, cells, ranks[name])
    }
    best = [name for name in order if order[name] == min(order.values())]
    if len(best) > 1 and role == "text":
        best.sort(key=lambda name: -words(samples[name]))
        return best[0] if words(samples[best[0]]) >= 2 * words(samples[best[1]]) else None
    if len(best) > 1 and role == "rating" and ranks[best[0]] == len(PATTERNS[role]) - 1:
        return None  # "Food rating" and "Service rating"
    return best[0] if best else None


def _by_content(table: Table, layout: Layout, found: dict[str, str]) -> dict[str, str]:
    """Where names are no guide, the only column of prose is the text, and of dates the time."""
    taken = [name for role, name in found.items() if role != "title"]
    samples = {name: _sample(table, name) for name in table.column_names if name not in taken}
    prose = [name for name, cells in samples.items() if _is_prose(cells)]
    prose = [name for name in prose if name != found.get("title")] or prose
    prose = [name for name in prose if not re.search("(?i)reply|replies|owner|developer", name)]
    if len(prose) != 1:
        return found
    # The first row of a file with no header would be lost.
    statement = words(prose) > 2 or prose[0].endswith((".", "!"))
    if not found and statement and not QUESTION.search(prose[0]):
        return found
    times = [
        name
        for name, cells in samples.items()
        if cells and not NEVER.search(name.lower()) and _mostly(_is_date, cells)
    ]
    if len(times) == 1 and not layout.columns("time"):
        found = {"time": times[0]} | found
    return {"text": prose[0]} | {role: name for role, name in found.items() if name != prose[0]}


def _is_date(cell: str) -> bool:
    return not cell.replace(".", "", 1).isdigit() and _is_time(cell)  # a number may be anything


def _is_prose(cells: list[str]) -> bool:
    """Some words to a cell, and no names, addresses, dates, ratings or choices from a list."""

    def is_label(cell: str) -> object:
        lower = any(word[0].isalpha() and not word.istitle() for word in cell.split() if word[2:])
        short = len(cell) < 30 and (parse_rating(cell) or AGO.fullmatch(cell.lower()))
        return (not lower and len(cell.split()) > 2) or short or _is_time(cell)

    if words(cells) < 2.5 or (len(set(cells)) <= len(cells) / 2 and words(cells) < 5):
        return False
    return _mostly(lambda cell: not is_label(cell) and not RAW_JSON.match(cell), cells)


def _fits(role: str, cells: list[str], place: int) -> bool:
    if role == "id":  # one that repeats is a product's
        return len(set(cells)) > len(cells) / 2
    if role == "text" and _mostly(RAW_JSON.match, cells):
        return False
    return (role, place) == ("text", 0) or _mostly(FITS.get(role, bool), cells)


def _sample(table: Table, name: str) -> list[str]:
    column = table[name]
    cells = column.filter(pc.not_equal(column, ""))[:SAMPLE].to_pylist()
    # A header may come again in the body.
    return [c.strip()[:1000] for c in cells if c.strip().lower() not in NO_VALUE and c != name]


def _mostly(test: Callable[[str], object], cells: list[str]) -> bool:
    return sum(bool(test(cell)) for cell in cells) >= len(cells) / 2
