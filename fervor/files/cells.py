"""A file's tables with a role for each column, and the cells of each role as strings."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from fervor.files.columns import NO_VALUE, find_columns, named, no_column, unreadable_columns
from fervor.files.formats import read_tables
from fervor.files.layout import ROLES, Layout, Tell
from fervor.files.parquet import ParquetBatch
from fervor.files.records import Records
from fervor.files.table import Table, strings, to_list
from fervor.files.times import in_utc
from fervor.review import full_text

BLANKS = pa.array(
    {form for word in NO_VALUE for form in (word, word.upper(), word.title())} | {"NaN", "NaT"}
)


@dataclass(frozen=True)
class Cells:
    table: Table
    columns: dict[str, str]  # by role
    layout: Layout

    def __getitem__(self, role: str) -> pa.Array:
        """Null where a cell is blank, or the table has no such column."""
        if role not in self.columns:
            return pa.nulls(len(self.table), pa.string())
        cells = self.table[self.columns[role]]
        if role == "text":
            return self._joined() if len(self.layout.columns("text")) > 1 else cells
        if role != "title":
            cells = pc.utf8_trim_whitespace(cells)
        blank = pc.is_in(cells, BLANKS) if role in ("rating", "time") else pc.equal(cells, "")
        cells = pc.if_else(blank, None, cells) if blank.true_count else cells
        if role == "id" and pc.ends_with(cells, ".0").true_count:  # as pandas saves whole numbers
            return pc.replace_substring_regex(cells, r"^(\d+)\.0$", r"\1")
        return self._with_scale(cells) if role == "rating" and not self.layout.scale else cells

    def timestamps(self) -> pa.Array | None:
        """The times, if the file holds them as such, which spares writing and reading each."""
        if "time" not in self.columns or not isinstance(self.table, ParquetBatch):
            return None
        column = self.table.typed(self.columns["time"])
        return in_utc(column) if pa.types.is_timestamp(column.type) else None

    def _joined(self) -> pa.Array:
        names = filter(None, (named(self.table, given) for given in self.layout.columns("text")))
        rows = zip(*(to_list(self.table[name].fill_null("")) for name in names), strict=True)
        return strings([reduce(full_text, map(str.strip, row)) for row in rows])

    def _with_scale(self, ratings: pa.Array) -> pa.Array:
        """4 beside a `scale` of 10 becomes 4/10."""
        if not (name := named(self.table, "scale")):
            return ratings
        both = pc.binary_join_element_wise(ratings, self.table[name], "/")
        return pc.coalesce(
            pc.if_else(pc.match_substring_regex(both, r"^[\d.,]+/[\d.]+$"), both, None), ratings
        )


def read_cells(file: io.BufferedReader, path: Path, layout: Layout, tell: Tell) -> Iterator[Cells]:
    known: dict[str, str] = {}
    columns: dict[str, str] = {}
    names: list[str] | None = None
    missing = {given: role for role in ROLES for given in layout.columns(role) if given != "none"}
    for table in read_tables(file, str(path), layout, tell):
        if table.column_names != names:
            names, columns = table.column_names, find_columns(table, layout, known)
            missing = {given: role for given, role in missing.items() if not named(table, given)}
            if not isinstance(table, Records):  # whose fields can start late
                _require(missing, table, layout)
            if new := [f"{r} from {name!r}" for r, name in columns.items() if known.get(r) != name]:
                tell(f"Taking {', '.join(new)}.")
            for role in ("rating", "time"):
                if not known and role not in columns:
                    for message in unreadable_columns(table, layout, role):
                        tell(message)
            known |= columns
        yield Cells(table, columns, layout)
    if known:
        _require(missing, table, layout)


def _require(missing: dict[str, str], table: Table, layout: Layout) -> None:
    for given, role in missing.items():
        raise no_column(role, table, layout, given)
