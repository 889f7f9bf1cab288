"""The latest alerts that match a search. Each database needs its own help to find them quickly."""

from typing import Any

import sqlalchemy as sa

from stream_app.inbox import words
from stream_app.inbox.database import is_sqlite
from stream_app.inbox.tables import alerts

FIRST_RANGE, LARGEST_RANGE = 2000, 32_000  # of ids
SAMPLE, RARE = 5000, 100  # words are rare if fewer than so many of the latest alerts have them
ROWID = words.table.c.rowid
SORTED = (ROWID + 0).desc()  # after all matches are found, as no index has this order


def latest(
    connection: sa.Connection, query: sa.Select, search: str, below: int | None, most: int
) -> list[Any]:
    """The rows of a query on `alerts` that have all the words, and an id under `below`."""
    has_words = words.has_all(connection, search)
    query = query.join(words.table, alerts.c.id == ROWID).where(has_words).limit(most)
    if is_sqlite(connection):
        return _range_by_range(connection, query, below, most)
    # PostgreSQL takes words to be independent. If they seldom meet, it would read every review's.
    recent = _last_id(connection, None) - SAMPLE < ROWID
    sample = sa.select(has_words.label("has")).where(recent).offset(0).subquery()
    is_rare = connection.execute(sa.select(sa.func.count()).where(sample.c.has)).scalar_one() < RARE
    query = query.where(below > ROWID) if below else query
    return list(connection.execute(query.order_by(SORTED if is_rare else ROWID.desc())))


def _range_by_range(
    connection: sa.Connection, query: sa.Select, below: int | None, most: int
) -> list[Any]:
    """SQLite joins by rising ids much more quickly than by falling ones."""
    query = query.where(ROWID.between(sa.bindparam("low"), sa.bindparam("high"))).order_by(SORTED)
    found, size = list[Any](), FIRST_RANGE
    while len(found) < most and (high := _last_id(connection, below)):
        below, size = max(high - size, 1), min(4 * size, LARGEST_RANGE)
        found += connection.execute(query, {"low": below, "high": high})
    return found[:most]


def _last_id(connection: sa.Connection, below: int | None) -> int:
    last = sa.select(sa.func.max(alerts.c.id))
    return connection.scalar(last.where(alerts.c.id < below) if below else last) or 0
