"""What moderators do: handle an alert, correct its label, undo that, or erase a review."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
import sqlalchemy as sa
from msgspec import Meta

from stream_app.inbox import storing
from stream_app.inbox.database import among
from stream_app.inbox.tables import SPIKE, alerts, brand_number, marks, messages, storable
from stream_app.messages.shapes import Alert

MOST_AT_ONCE = 10_000
AlertId = Annotated[str, Meta(pattern=r"^[\w-]{1,64}$")]
Author = Annotated[str, Meta(pattern=r"\S", max_length=80)]


class Change(msgspec.Struct, forbid_unknown_fields=True):
    alert_ids: Annotated[list[AlertId], Meta(max_length=MOST_AT_ONCE)]
    action: Literal["handled", "reopened"]
    author: Author
    note: Annotated[str, Meta(max_length=2000)] = ""
    verdict: Literal["very_negative", "very_positive", "neither"] | None = None


class Mark(msgspec.Struct):
    id: int
    alert_id: str
    action: str
    verdict: str | None
    note: str
    author: str
    time: float


class Verdict(msgspec.Struct, omit_defaults=True):
    """A line of the file that `fervor train --verdicts` reads."""

    text: str
    label: str
    was: str
    author: str
    time: str
    title: str | None = None
    id: str | None = None
    brand: str | None = None


def apply(connection: sa.Connection, change: Change) -> list[str]:
    """Returns the alerts that changed. One that a colleague handled first keeps their mark."""
    reopening = change.action == "reopened"
    which = [
        among(connection, alerts.c.alert_id, change.alert_ids),
        alerts.c.open.is_not(reopening),
    ]
    verdict = None if reopening else change.verdict
    if verdict:
        which.append(alerts.c.severity != SPIKE)
    update = alerts.update().where(*which).values(open=reopening).returning(alerts.c.alert_id)
    changed = list(connection.scalars(update))
    _record(connection, changed, change.action, change.author, change.note, verdict)
    return changed


def erase(connection: sa.Connection, alert_id: str, author: str) -> bool:
    """Removes the alert's review, its notes and its quotes in spikes. Only hashes stay, so that
    a replay cannot bring it back. Returns whether there was such a review.
    """
    stored = sa.select(messages.c.id, messages.c.json).join(alerts, alerts.c.id == messages.c.id)
    own = stored.where(alerts.c.alert_id == alert_id, alerts.c.severity != SPIKE)
    if not (found := connection.execute(own).first()):
        return False
    alert = msgspec.json.decode(found.json, type=Alert)
    ids = [alert_id, *storing.other_ids(alert)]
    storing.delete(connection, alerts.c.alert_id.in_(ids))
    connection.execute(marks.delete().where(marks.c.alert_id.in_(ids)))
    _record(connection, [*ids, storing.quote_id(alert.review)], "erased", author)
    spikes = stored.where(
        alerts.c.open.in_([True, False]),  # for the index
        alerts.c.severity == SPIKE,
        alerts.c.brand == brand_number(alert.review.brand),
    )
    for id, json in connection.execute(spikes).all():
        json = storing.without_erased(connection, json)
        connection.execute(messages.update().where(messages.c.id == id).values(json=json))
    return True


def expire(connection: sa.Connection, before: float, most: int = 5000) -> bool:
    """Removes some alerts raised before a time, but none with a verdict. True if more are left."""
    judged = sa.select(_standing_verdicts().subquery().c.alert_id)
    old = sa.select(alerts.c.alert_id).where(alerts.c.raised < before)
    ids = connection.scalars(old.where(alerts.c.alert_id.not_in(judged)).limit(most)).all()
    storing.delete(connection, alerts.c.alert_id.in_(ids))
    connection.execute(marks.delete().where(marks.c.alert_id.in_(ids)))
    return len(ids) == most


def history(connection: sa.Connection, alert_ids: Sequence[str]) -> dict[str, list[Mark]]:
    """Each alert's marks, oldest first."""
    found = defaultdict(list)
    for mark in _marks(connection, marks.c.alert_id.in_(alert_ids)):
        found[mark.alert_id].append(mark)
    return found


def since(connection: sa.Connection, id: int) -> list[Mark]:
    """The next marks after that one."""
    return _marks(connection, marks.c.id.between(id + 1, id + MOST_AT_ONCE))


def verdicts(connection: sa.Connection) -> Iterator[bytes]:
    """JSON Lines. Of several verdicts on one text, the latest stands."""
    standing = _standing_verdicts().subquery()
    query = (
        sa.select(standing, messages.c.json)
        .join(alerts, alerts.c.alert_id == standing.c.alert_id)
        .join(messages, messages.c.id == alerts.c.id)
        .order_by(standing.c.id)
    )
    latest = {}
    for row in connection.execute(query):
        alert = msgspec.json.decode(row.json, type=Alert)
        review = alert.review
        when = datetime.fromtimestamp(row.time, UTC).isoformat(timespec="seconds")
        rest = row.author, when, review.title, review.id, review.brand
        latest[review.title, review.text] = Verdict(review.text, row.verdict, alert.label, *rest)
    return (msgspec.json.encode(verdict) + b"\n" for verdict in latest.values())


def _standing_verdicts() -> sa.Select:
    later = marks.alias()
    undone = sa.exists().where(later.c.alert_id == marks.c.alert_id, later.c.id > marks.c.id)
    return marks.select().where(marks.c.verdict.is_not(None), ~undone)


def _marks(connection: sa.Connection, which: sa.ColumnElement[bool]) -> list[Mark]:
    rows = connection.execute(marks.select().where(which).order_by(marks.c.id))
    return [Mark(**row) for row in rows.mappings()]


def _record(
    connection: sa.Connection,
    alert_ids: Sequence[str],
    action: str,
    author: str,
    note: str = "",
    verdict: str | None = None,
) -> None:
    if alert_ids:
        said = {"author": storable(author.strip()), "note": storable(note.strip())}
        insert = marks.insert().values(action=action, verdict=verdict, time=time.time(), **said)
        connection.execute(insert, [{"alert_id": id} for id in alert_ids])
