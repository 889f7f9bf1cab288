"""Where the header of a sheet or a CSV file is: there may be a title above it, or none at all."""

from collections.abc import Sequence
from typing import NamedTuple

from fervor.errors import FervorError
from fervor.files.columns import NUMBER, options_by_content, words
from fervor.files.dates import parse_time
from fervor.files.layout import ROLES, Layout, Tell
from fervor.files.names import is_usual
from fervor.files.table import from_rows
from fervor.files.values import parse_rating

LOOK = 50  # rows
Rows = Sequence[Sequence[str]]


class Header(NamedTuple):
    names: list[str]
    start: int  # the index of the first review's row


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def named_header(rows: Rows, layout: Layout) -> tuple[tuple[int, int], int | None]:
    """The row that names the text and the most other roles: its merit, and its index."""
    best, index = (0, 0), None
    for i, row in enumerate(rows):
        if not any(_names(cell, "text", layout) for cell in row):
            continue
        roles = {role for role in ROLES for cell in row if _names(cell, role, layout)}
        # In a single column, a review that reads "Comment" is no header.
        set_apart = filled(row) > 1 or i == 0 or not filled(rows[i - 1])
        merit = len(roles), filled(row)
        # A row with a number in it may displace a title, but not a header that is as wide.
        despite_data = len(roles) > 1 and filled(row) > best[1]
        plausible = set_apart and (despite_data or not _data(row))
        if merit > best and plausible and not _in_body(rows, i, layout):
            best, index = merit, i
    return best, index


def find_header(rows: Rows, layout: Layout, tell: Tell) -> Header:
    """`rows` are the first of the table."""
    width = max(map(len, rows))
    numbers = [str(column + 1) for column in range(width)]
    if layout.no_header:
        return Header(numbers if width > 1 else ["text"], 0)
    (_, cells), index = named_header(rows, layout)
    widest = max(map(filled, rows))
    if index is None and width == 1:
        return Header(["text"], 0)
    # A lone "Reviews" at the top left of a table is its title.
    if index is None or (cells == 1 < widest and rows[index][0].strip()):
        index = next(i for i, row in enumerate(rows) if filled(row) >= min(widest, 2))
        if _data(rows[index]):
            guesses = options_by_content(from_rows(rows[index:], numbers))
            options = layout.spell(no_header=True, **guesses)
            raise FervorError(f"The first row is a review, not a header. Read it with: {options}")
    if above := sum(map(any, rows[:index])):
        tell(f"Skipped {above} row(s) above the header.")
    if has_units := _has_units(rows[index:], layout):
        tell("Skipped the row of units under the header.")
    return Header(_distinct(rows[index]), index + 1 + has_units)


def _names(cell: str, role: str, layout: Layout) -> bool:
    given = {name.strip().lower() for name in layout.columns(role) if not name.isdecimal()}
    return cell.strip().lower() in given - {""} or is_usual(cell, role)


def _in_body(rows: Rows, index: int, layout: Layout) -> bool:
    """Under a row as wide, a cell that reads "Comment" is data, unless the prose starts there."""
    row = rows[index]
    above = [other for other in rows[:index] if filled(other) >= max(filled(row), 2)]
    if not above:
        return False
    prose = max(range(len(row)), key=lambda i: words(_column(rows[index + 1 :], i)))
    named = any(_names(row[prose], role, layout) for role in ("text", "title"))
    return not named or any(words(list(other[prose : prose + 1])) > 2 for other in above[1:])


def _has_units(rows: Rows, layout: Layout) -> bool:
    """Whether the row under the header has only such as "stars" or "(1-5)", over numbers."""
    if len(rows) < 3 or _data(rows[1]) or any(map(parse_rating, rows[1])):
        return False
    named = enumerate(zip(rows[0], rows[1], strict=False))
    below = {name: _column(rows[2:], i) for i, (name, cell) in named if cell.strip()}
    return 0 < len(below) < len(rows[0]) and all(
        any(cells)
        and all(map(NUMBER.fullmatch, filter(None, cells)))
        and not _names(name, "text", layout)
        for name, cells in below.items()
    )


def _column(rows: Rows, index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def _data(row: Sequence[str]) -> bool:
    """Whether a row has a number, a date or a sentence, as a header does not."""
    return any(
        cell.strip()[:1].isdigit() and (parse_rating(cell) or parse_time(cell, day_first=True))
        for cell in row
    ) or any(len(cell.split()) > 20 for cell in row)


def _distinct(row: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(row, 1):
        names[f"{name} ({number})".strip() if name in names else name] = None
    return list(names)
