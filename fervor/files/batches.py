"""Files as batches of reviews, in order, in constant memory for the formats that allow it."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from fervor.errors import FervorError
from fervor.files.cells import Cells, read_cells
from fervor.files.conventions import (
    Scale,
    day_and_month_dates,
    find_day_first,
    find_scale,
    iso_times,
    read_times,
)
from fervor.files.folders import Paths, find_files, partition_brand
from fervor.files.layout import ROLES, Layout, Tell, tell_nobody
from fervor.files.stream import open_bytes
from fervor.files.table import Table, each_distinct, to_list
from fervor.files.values import parse_rating, stars


@dataclass(frozen=True)
class ReviewBatch:
    # `text`, and those of `title`, `id`, `brand`, `url`, `time` (a timestamp in UTC) and
    # `rating` (stars of five) that the file has. Only a text is never null.
    reviews: pa.RecordBatch
    table: Table  # the same rows, with all of the file's own columns
    path: Path
    position: int  # bytes read of the file so far, or 0 for a pipe

    def fields(self) -> dict[str, list]:
        """The columns of `reviews`, with values as a `Review` has them."""
        columns = dict(zip(self.reviews.column_names, self.reviews.columns, strict=True))
        if "time" in columns:
            columns["time"] = iso_times(columns["time"])
        return {name: to_list(column) for name, column in columns.items()}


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


def rating_cells(parts: Iterable[Cells]) -> Iterator[pa.Array]:
    """To find the scale by. Those with no text beside them may be sums."""
    for cells in parts:
        worded = pc.not_equal(cells["text"], "")
        yield cells["rating"].filter(worded) if worded.true_count else cells["rating"]


def _read_file(
    path: Path, layout: Layout, tell: Tell, roles: Collection[str], needs_times: bool
) -> Iterator[ReviewBatch]:
    with open_bytes(path) as file:
        parts = read_cells(file, path, layout, tell)
        is_pipe = str(path) == "-" or not file.seekable()
        head = list(islice(parts, None if is_pipe and needs_times else 2))

        def evidence(is_enough: bool) -> Iterator[Cells]:
            if is_enough or is_pipe or len(head) < 2:
                yield from head
            else:
                with open_bytes(path) as again:
                    yield from read_cells(again, path, layout, tell_nobody)

        scale = day_first = None
        try:
            if "rating" in roles:
                scale = find_scale(rating_cells(evidence(_shows_scale(head))), layout, tell)
        except FervorError as error:  # a review does without its rating
            tell(f"{error} Until then they are left out.")
        try:
            if "time" in roles:
                in_order = not any(day_and_month_dates(cells["time"]) for cells in head)
                day_first = find_day_first((c["time"] for c in evidence(in_order)), layout)
        except FervorError as error:
            if needs_times:
                raise
            tell(f"{error} Until then such dates are left out.")

        fields = Fields(roles, scale, day_first, partition_brand(path) or layout.brand)
        for cells in chain(head, parts):
            yield ReviewBatch(fields.read(cells), cells.table, path, 0 if is_pipe else file.tell())
        for role, count in fields.unread.items():
            tell(f"{count:,} {role}(s) cannot be read, such as {fields.examples[role]!r}.")


def _shows_scale(head: list[Cells]) -> bool:
    """Whether the first rows can speak for the file. In one sorted by rating, they cannot."""
    ratings = {parse_rating(cell) for cells in head for cell in to_list(cells["rating"].unique())}
    bare = {rating[0] for rating in ratings if rating and not rating[1]}
    return not bare or (min(bare), max(bare)) in ((1, 5), (0, 10), (1, 10))


class Fields:
    """Turns the cells of one file into the fields of reviews, and counts those that it cannot."""

    def __init__(
        self, roles: Collection[str], scale: Scale | None, day_first: bool | None, brand: str | None
    ) -> None:
        self.roles = [role for role in roles if role != "text" and (scale or role != "rating")]
        self.scale, self.day_first, self.brand = scale, day_first, brand
        self.unread: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def read(self, cells: Cells) -> pa.RecordBatch:
        fields = {"text": cells["text"].fill_null("")}
        for role in self.roles:
            if role in cells.columns or (role == "brand" and self.brand):
                fields[role] = self._field(role, cells[role])
        return pa.record_batch(fields)

    def _field(self, role: str, cells: pa.Array) -> pa.Array:
        if role == "brand":  # spelt in one way, so that a brand is one brand
            cells = cells.fill_null(self.brand) if self.brand else cells
            return each_distinct(cells, partial(unicodedata.normalize, "NFC"), pa.string())
        if role == "time":
            values = read_times(cells, self.day_first)
        elif role == "rating":
            values = each_distinct(cells, self._stars, pa.float64())
        else:
            return cells
        if unread := values.null_count - cells.null_count:
            self.unread[role] += unread
            example = cells.filter(values.is_null()).drop_null()[0].as_py()
            self.examples.setdefault(role, example[:60])
        return values

    def _stars(self, cell: str) -> float | None:
        rating = self.scale and self.scale.read(cell)
        return stars(*rating) if rating else None
