"""The one reader of review files: in batches to score, rated to train, in order to replay."""

import io
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.columns import check_named, find_columns, no_column
from fervor.files.conventions import read_ratings, read_times
from fervor.files.formats import read_tables
from fervor.files.layout import ROLES, Layout, Tell, tell_nobody
from fervor.files.records import Records
from fervor.files.stream import open_bytes
from fervor.files.table import Table, to_list
from fervor.files.values import stars
from fervor.review import Review

AS_FOUND = Layout()


@dataclass(frozen=True)
class Batch:
    table: Table
    columns: dict[str, str]  # by role

    def column(self, name: str | None) -> pa.Array:
        """A JSON field may be missing from a whole batch."""
        if name is not None and name in self.table.column_names:
            return self.table[name]
        return pa.nulls(len(self.table), pa.string())

    def cells(self, role: str) -> list[str | None]:
        return to_list(self.column(self.columns.get(role)))

    def texts(self) -> list[str]:
        return to_list(self.column(self.columns["text"]).fill_null(""))


@dataclass(frozen=True)
class Rated:
    texts: list[str]
    titles: list[str | None]
    ratings: np.ndarray  # from 1 to `scale`
    scale: int


@contextmanager
def about(path: str | Path, tell: Tell) -> Iterator[Tell]:
    """Puts the file's name before what is told, and before errors."""
    name = "Standard input" if str(path) == "-" else Path(path).name
    try:
        yield lambda message: tell(f"{name}: {message}")
    except FervorError as error:
        raise FervorError(f"{name}: {error}") from None


def read_batches(file: io.BufferedReader, name: str, layout: Layout, tell: Tell) -> Iterator[Batch]:
    """Every row, in order, in constant memory for the formats that allow it."""
    batch: Batch | None = None
    seen: set[str] = set()
    for table in read_tables(file, name, layout, tell):
        columns = known = batch.columns if batch else {}
        if not batch or not seen.issuperset(table.column_names):
            seen.update(table.column_names)
            columns = find_columns(table, layout, known)
            if not isinstance(table, Records):  # whose fields can start late
                check_named(table, layout, columns)
            if new := [f"{role} from {columns[role]!r}" for role in columns if role not in known]:
                tell(f"Taking {', '.join(new)}.")
        yield (batch := Batch(table, columns))
    if not batch:
        raise FervorError("It holds no reviews.")
    check_named(batch.table, layout, batch.columns)


def read_rated(path: str | Path, layout: Layout = AS_FOUND, tell: Tell | None = None) -> Rated:
    """The reviews that have a rating. Those of mixed scales are folded to five stars."""
    with about(path, tell or tell_nobody) as say:
        cells, last = _read_all(path, layout, say, ("title", "rating"))
        if "rating" not in last.columns:
            raise no_column("rating", last.table, layout)
        ratings = read_ratings(cells["rating"], cells["scale"], layout.scale)
        rated = {row: rating for row, rating in enumerate(ratings) if rating}
        if len(rated) < len(ratings):
            say(f"Left out {len(ratings) - len(rated):,} row(s) with no rating.")
        scales = {scale for _, scale in rated.values()}
        scale = round(scales.pop()) if len(scales) == 1 else 5
        if scale != 5:
            say(f"Ratings are out of {scale}.")
        return Rated(
            texts=[cells["text"][row] for row in rated],
            titles=[cells["title"][row] or None for row in rated],
            ratings=np.array(
                [n if of == scale else stars(n, of) for n, of in rated.values()], float
            ),
            scale=scale,
        )


def read_reviews(
    path: str | Path, layout: Layout = AS_FOUND, tell: Tell = tell_nobody
) -> list[Review]:
    """Every review, oldest first. Those with no time come last, in the file's order."""
    with about(path, tell) as say:
        cells, _ = _read_all(path, layout, say, ROLES[1:])
        times = read_times(cells["time"], layout.day_first)
        if unread := [c for c, t in zip(cells["time"], times, strict=True) if c and not t]:
            say(f"{len(unread):,} time(s) cannot be read, such as {unread[0][:60]!r}.")
        try:
            ratings = read_ratings(cells["rating"], cells["scale"], layout.scale)
        except FervorError as error:  # a review does without its rating
            say(f"{error} Until then they are left out.")
            ratings = [None] * len(times)

    def review(row: int) -> Review:
        time, rating = times[row], ratings[row]
        return Review(
            text=cells["text"][row],
            title=cells["title"][row] or None,
            time=time.isoformat() if time else None,
            rating=stars(*rating) if rating else None,
            **{role: _name(cells[role][row]) for role in ("id", "brand", "url")},
        )

    instants = [time.timestamp() if time else np.inf for time in times]
    return [review(row) for row in np.argsort(instants, kind="stable").tolist()]


def _name(cell: str | None) -> str | None:
    """Spelt in one way, so that a brand is one brand."""
    return unicodedata.normalize("NFC", (cell or "").strip()) or None


def _read_all(
    path: str | Path, layout: Layout, tell: Tell, roles: tuple[str, ...]
) -> tuple[dict[str, list], Batch]:
    """The cells of the text, of `roles` and of any `scale` column, and the last batch."""
    cells: dict[str, list] = {role: [] for role in ("text", "scale", *roles)}
    with open_bytes(path) as file:
        for batch in read_batches(file, str(path), layout, tell):
            scale = (name for name in batch.table.column_names if name.strip().lower() == "scale")
            cells["scale"] += to_list(batch.column(next(scale, None)))
            cells["text"] += batch.texts()
            for role in roles:
                cells[role] += batch.cells(role)
    return cells, batch
