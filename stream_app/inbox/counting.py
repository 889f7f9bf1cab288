"""Daily counts by brand, label and theme, from the tallies."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from fervor.labels import LABELS, THEME_MASK, UNSCORED, tag_names
from stream_app.brands.tally import Tally
from stream_app.inbox.database import upsert
from stream_app.inbox.tables import brand_number, counted, days, storable

DAY = 86_400
KEYS_KEPT = 2000  # for each brand and day, to know a review that is sent a second time
Marks = dict[tuple[int, int], tuple[int, int]]  # `counted`, by its key
Reviews = dict[int, tuple[int, int]]  # by key: the label's code, and the themes


def add(connection: sa.Connection, tallies: Iterable[tuple[int, Tally]]) -> None:
    """Each tally comes with its partition. A row that repeats after a crash counts once."""
    stored = {(row[0], row[1]): (row[2], row[3]) for row in connection.execute(counted.select())}
    marks = dict(stored)
    names: dict[int, str] = {}
    new: dict[tuple[int, int], Reviews] = defaultdict(dict)
    for partition, tally in tallies:
        numbers = list(map(brand_number, tally.brands))
        names.update(zip(numbers, tally.brands, strict=True))
        wanted = _unseen(marks, partition, tally) & (tally.rows["code"] != UNSCORED)
        rows, brands = tally.rows[wanted], np.repeat(numbers, tally.sizes)[wanted]
        columns = (
            (rows["time"] // DAY).astype(int),
            brands,
            rows["key"],
            rows["code"],
            rows["tags"],
        )
        for day, brand, key, code, tags in zip(*(c.tolist() for c in columns), strict=True):
            new[day, brand][key] = code, tags & THEME_MASK

    places = sorted(new)
    for start in range(0, len(places), 500):
        part = places[start : start + 500]
        near = days.c.day.in_({p[0] for p in part}), days.c.brand.in_({p[1] for p in part})
        old = {(row.day, row.brand): row for row in connection.execute(days.select().where(*near))}
        upsert(connection, days, [_sum(*p, names[p[1]], old.get(p), new[p]) for p in part])
    moved = (key + mark for key, mark in marks.items() if stored.get(key) != mark)
    upsert(connection, counted, [dict(zip(counted.c.keys(), row, strict=True)) for row in moved])


def _unseen(marks: Marks, partition: int, tally: Tally) -> NDArray[np.bool_]:
    """Which rows lie past the marks, which it moves. A later timestamp shows a new topic."""
    offsets, sources, stamps = tally.rows["offset"], tally.rows["partition"], tally.stamps
    unseen = np.zeros(len(offsets), np.bool_)
    for source in np.unique(sources).tolist():
        offset, stamp = marks.get((partition, source), (-1, -1))
        own = (sources == source) & ((offsets > offset) | (stamps > stamp))
        if own.any():
            marks[partition, source] = int(offsets[own].max()), max(int(stamps[own].max()), stamp)
            unseen |= own
    return unseen


def _sum(day: int, brand: int, name: str, old: Any, reviews: Reviews) -> dict[str, Any]:
    row: dict[str, Any] = {"day": day, "brand": brand, "name": old.name if old else storable(name)}
    row |= {label: getattr(old, label, 0) for label in LABELS[:UNSCORED]}
    themes = defaultdict(dict, old.themes if old else {})
    keys = array("I", old.latest_keys if old else b"")
    for key in reviews.keys() & keys:
        del reviews[key]
    for (code, mask), count in Counter(reviews.values()).items():
        row[label := LABELS[code]] += count
        for theme in tag_names(mask):
            themes[label][theme] = themes[label].get(theme, 0) + count
    keys.extend(reviews)
    return row | {"themes": themes, "latest_keys": keys[-KEYS_KEPT:].tobytes()}
