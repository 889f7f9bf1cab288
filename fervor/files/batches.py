"""Files as batches of reviews, in order, in constant memory for the formats that allow it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.cells import Cells, read_cells
from fervor.files.fields import Fields, as_lists
from fervor.files.folders import Paths, find_files, partition_brand
from fervor.files.layout import ROLES, Layout, Tell, tell_nobody
from fervor.files.scales import find_scale, shows_scale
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
    with open_bytes(path) as file:
        parts = read_cells(file, path, layout, tell)
        is_pipe = str(path) == "-" or not file.seekable()
        head = list(islice(parts, None if is_pipe and needs_times else 2))

        def to_settle_by(head_is_enough: bool) -> Iterator[Cells]:
            if head_is_enough or is_pipe or len(head) < 2:
                yield from head
            else:
                with open_bytes(path) as again:
                    yield from read_cells(again, path, layout, tell_nobody)

        scale = day_first = None
        try:
            if "rating" in roles:
                scale = find_scale(to_settle_by(all(map(shows_scale, head))), layout, tell)
        except FervorError as error:  # a review does without its rating
            tell(f"{error} Until then they are left out.")
        try:
            if "time" in roles:
                in_order = not any(day_and_month_dates(cells["time"]) for cells in head)
                day_first = find_day_first((c["time"] for c in to_settle_by(in_order)), layout)
        except FervorError as error:
            if needs_times:
                raise
            tell(f"{error} Until then such dates are left out.")

        fields = Fields(roles, scale, day_first, partition_brand(path) or layout.brand)
        for cells in chain(head, parts):
            yield ReviewBatch(fields.read(cells), cells.table, path, 0 if is_pipe else file.tell())
        for role, count in fields.unread.items():
            tell(f"{count:,} {role}(s) cannot be read, such as {fields.examples[role]!r}.")
