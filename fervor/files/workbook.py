"""Workbooks: xlsx, and also xls and ods."""

from collections.abc import Iterator
from typing import BinaryIO

from python_calamine import CalamineError, CalamineWorkbook

from fervor.errors import FervorError
from fervor.files.header import LOOK, filled, find_header, named_header
from fervor.files.layout import Layout, Tell, tell_nobody
from fervor.files.names import is_usual
from fervor.files.table import ROWS, Table, cell, from_rows


def read_workbook(file: BinaryIO, layout: Layout, tell: Tell) -> Iterator[Table]:
    """The sheet whose header looks the most like reviews, and any others that are like it."""
    sheets = _sheets(file, layout.sheet)
    tops = {
        name: [[cell(value) or "" for value in row] for row in rows[:LOOK]]
        for name, rows in sheets.items()
    }
    tops = {name: top for name, top in tops.items() if any(map(filled, top))}
    if not tops:
        return
    named = {name: named_header(top, layout) for name, top in tops.items()}
    best = max(tops, key=lambda name: (named[name][0], len(sheets[name])))
    names = _folded(find_header(tops[best], layout, tell_nobody).names)
    for name, top in tops.items():
        (roles, _), index = named[name]
        shared = names & _folded(next(filter(filled, top)) if index is None else top[index])
        if index is None:  # names that say nothing must be mostly the same
            alike = named[best][1] is None and len(shared) > len(names) / 2
        else:
            alike = roles > 1 or any(is_usual(column, "text") for column in shared)
        if name != best and not alike and shared != names:
            tell(f"Skipped the sheet {name!r}. To read it, give {layout.spell(sheet=name)}.")
            continue
        header = find_header(top, layout, tell)
        for start in range(header.start, max(len(sheets[name]), header.start + 1), ROWS):
            yield from_rows(sheets[name][start : start + ROWS], header.names)


def _folded(names: list[str]) -> set[str]:
    return {name.strip().lower() for name in names} - {""}


def _sheets(file: BinaryIO, only: str | None) -> dict[str, list[list]]:
    try:
        book = CalamineWorkbook.from_filelike(file)
        if only is not None and only not in book.sheet_names:
            raise FervorError(f"There is no sheet {only!r}. The sheets are {book.sheet_names}.")
        names = book.sheet_names if only is None else [only]
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in names
        }
    except CalamineError as error:
        raise FervorError(
            f"This is no workbook that can be read ({error}). If it is a zip archive, unpack it. "
            "If it has a password, save it without one."
        ) from None
