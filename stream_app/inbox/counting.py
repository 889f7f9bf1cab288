"""Daily counts by brand, label and theme, from the tallies."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from fervor.labels import LABELS, THEME_MASK, UNSCORED, tag_names
from stream_app.brands.tally import Tally, unseen
from stream_app.inbox.database import upsert
from stream_app.inbox.tables import brand_number, counted, days, storable

DAY = 86_400
KEYS_KEPT = 2000  # for each brand and day, to know a review that is sent a second time
Reviews = dict[int, tuple[int, int]]  # by key: the label's code, and the themes


def add(connection: sa.Connection, tallies: Sequence[tuple[int, Tally]]) -> None:
    """Each tally comes with its partition. A row that repeats after a crash counts once."""
    names: dict[int, str] = {}
    new: dict[tuple[int, int], Reviews] = defaultdict(dict)
    for (_, tally), wanted in zip(tallies, _not_yet_counted(connection, tallies), strict=True):
        numbers = list(map(brand_number, tally.brands))
        names.update(zip(numbers, tally.brands, strict=True))
        wanted &= tally.rows["code"] != UNSCORED
        rows, brands = tally.rows[wanted], np.repeat(numbers, tally.sizes)[wanted]
        dates, themes = (rows["time"] // DAY).astype(int), rows["tags"] & THEME_MASK
        columns = dates, brands, rows["key"], rows["code"], themes
        for day, brand, key, code, mask in zip(*(c.tolist() for c in columns), strict=True):
            new[day, brand][key] = code, mask

    places = sorted(new)
    for start in range(0, len(places), 500):
        part = places[start : start + 500]
        near = days.c.day.in_({p[0] for p in part}), days.c.brand.in_({p[1] for p in part})
        old = {(row.day, row.brand): row for row in connection.execute(days.select().where(*near))}
        upsert(connection, days, (p + _sum(names[p[1]], old.get(p), new[p]) for p in part))


def _not_yet_counted(
    connection: sa.Connection, tallies: Sequence[tuple[int, Tally]]
) -> list[NDArray[np.bool_]]:
    """Which rows of each tally lie past the stored marks, which it moves on."""
    shape = (
        max(partition for partition, _ in tallies) + 1,
        max(int(tally.rows["partition"].max()) for _, tally in tallies) + 1,
    )
    marks = np.full((*shape, 2), -1)
    inside = counted.c.tally_partition < shape[0], counted.c.review_partition < shape[1]
    for partition, source, *mark in connection.execute(counted.select().where(*inside)):
        marks[partition, source] = mark
    before = marks.copy()
    found = [unseen(marks[n], tally.rows["partition"].astype(int), tally) for n, tally in tallies]
    moved = (marks != before).any(axis=2)
    upsert(connection, counted, np.hstack([np.argwhere(moved), marks[moved]]).tolist())
    return found


def _sum(name: str, old: Any, reviews: Reviews) -> tuple[Any, ...]:
    """What follows the key in a row of `days`."""
    counts = [getattr(old, label, 0) for label in LABELS[:UNSCORED]]
    themes = defaultdict(dict, old.themes if old else {})
    keys = array("I", old.latest_keys if old else b"")
    for key in reviews.keys() & keys:
        del reviews[key]
    for (code, mask), count in Counter(reviews.values()).items():
        counts[code] += count
        for theme in tag_names(mask):
            themes[LABELS[code]][theme] = themes[LABELS[code]].get(theme, 0) + count
    keys.extend(reviews)
    return old.name if old else storable(name), *counts, themes, keys[-KEYS_KEPT:].tobytes()
