"""Files as batches of reviews, in order, in constant memory for the formats that allow it."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.cells import Cells, read_cells
from fervor.files.fields import Fields, as_lists
from fervor.files.folders import Paths, find_files, partition_brand
from fervor.files.layout import ROLES, Layout, Tell, tell_nobody
from fervor.files.lookahead import Lookahead
from fervor.files.scales import Scale, find_scale, shows_scale
from fervor.files.stream import open_bytes
from fervor.files.table import Table
from fervor.files.times import day_and_month_dates, find_day_first


@dataclass(frozen=True)
class ReviewBatch:
    # `text`, and those of `title`, `id`, `brand`, `url`, `time` (a timestamp in UTC) and
    # `rating` (stars of five) that the file has. Only a text is never null.
    reviews: pa.RecordBatch
    table: Table  # the same rows, with all of the file's own columns
    path: Path
    position: int  # bytes read of the file so far, or 0 for a pipe

    def fields(self) -> dict[str, list]:
        return as_lists(self.reviews)


def read_batches(
    paths: Paths,
    layout: Layout,
    tell: Tell = tell_nobody,
    roles: Collection[str] = ROLES,
    needs_times: bool = False,
) -> Iterator[ReviewBatch]:
    """Only `roles` are read. Dates in doubt are left out, or an error if one `needs_times`."""
    files, found = find_files(paths, tell), False
    for path in files:
        with about(path, tell) as say:
            batches = _read_file(path, layout, say, roles, needs_times)
            if (first := next(batches, None)) is None and len(files) == 1:
                raise FervorError("It is empty, or holds no reviews.")
            if first is None:
                say("Skipped, as it holds no reviews.")
                continue
            found = True
            yield from chain([first], batches)
    if not found:
        raise FervorError(f"None of the {len(files)} files holds a review.")


@contextmanager
def about(path: Path, tell: Tell) -> Iterator[Tell]:
    """Puts the file's name before what is told, and before errors."""
    name = "Standard input" if str(path) == "-" else path.name
    try:
        yield lambda message: tell(f"{name}: {message}")
    except FervorError as error:
        raise FervorError(f"{name}: {error}") from None


def _read_file(
    path: Path, layout: Layout, tell: Tell, roles: Collection[str], needs_times: bool
) -> Iterator[ReviewBatch]:
    def again() -> Iterator[Cells]:
        with open_bytes(path) as file:
            yield from read_cells(file, path, layout, tell_nobody)

    fields = Fields(roles, partition_brand(path) or layout.brand)
    unsettled = {"rating", "time"}.intersection(roles)
    with open_bytes(path) as file:
        is_pipe = str(path) == "-" or not file.seekable()
        parts = Lookahead(read_cells(file, path, layout, tell), None if is_pipe else again, tell)
        with closing(parts):
            for cells in parts:
                # A column is settled where it first has a value, which may be late in the file.
                due = {role for role in unsettled if cells[role].null_count < len(cells.table)}
                unsettled -= due
                if "rating" in due:
                    fields.scale = _scale(parts, cells, layout, tell)
                if "time" in due:
                    fields.day_first = _day_first(parts, cells, layout, tell, needs_times)
                position = 0 if is_pipe else file.tell()
                yield ReviewBatch(fields.read(cells), cells.table, path, position)
    for role, count in fields.unread.items():
        tell(f"{count:,} {role}(s) cannot be read, such as {fields.examples[role]!r}.")


def _scale(parts: Lookahead, cells: Cells, layout: Layout, tell: Tell) -> Scale | None:
    seen = parts.to_settle_by(cells, shows_scale, layout.spell(scale=5))
    try:
        return find_scale(seen, layout, tell)
    except FervorError as error:  # a review does without its rating
        tell(f"{error} Until then they are left out.")
        return None


def _day_first(
    parts: Lookahead, cells: Cells, layout: Layout, tell: Tell, needs_times: bool
) -> bool | None:
    def needs_no_order(each: Cells) -> bool:
        return not day_and_month_dates(each["time"])

    seen = parts.to_settle_by(cells, needs_no_order, layout.spell(day_first=True))
    try:
        return find_day_first((each["time"] for each in seen), layout)
    except FervorError as error:
        if needs_times:
            raise
        tell(f"{error} Until then such dates are left out.")
        return None
