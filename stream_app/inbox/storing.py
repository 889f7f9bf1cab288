"""Alerts and spikes into the database, each once, and out of it again."""

import functools
import re
import time
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import chain
from operator import attrgetter

import msgspec
import sqlalchemy as sa
from msgspec.structs import astuple
from xxhash import xxh3_128_hexdigest

from fervor.labels import ENDS, LABELS, TAGS, tag_mask
from fervor.review import Review
from stream_app.inbox import words
from stream_app.inbox.database import among, insert
from stream_app.inbox.tables import (
    NEGATIVE,
    POSITIVE,
    SPIKE,
    URGENT,
    alerts,
    brand_number,
    marks,
    messages,
    state,
    storable,
)
from stream_app.messages.shapes import Alert, Spike, alert_ids

ALERT_ID = re.compile(r"[\w-]{1,64}")
SCORED = (*ENDS, "neither")
OTHER_LABELS = {label: [other for other in SCORED if other != label] for label in SCORED}
QUOTE = 100  # characters by which a spike's example is known, as it may be cut


class Row(msgspec.Struct, gc=False):
    """The columns of `alerts`, in their order."""

    id: int  # given when it is stored
    alert_id: str
    raised: float
    time: float
    open: bool = True
    urgent: bool = False
    severity: int = SPIKE
    probability: float = 0.0
    label: int = -1
    brand: int = 0
    tags: int = 0
    language: str | None = None


class Arrival(msgspec.Struct, gc=False):
    """All that is stored of an alert or a spike. It is made before the database is locked."""

    row: Row
    json: bytes
    words: str
    other_ids: Sequence[str] = ()

    @classmethod
    def of(cls, item: Alert | Spike, json: bytes, raised: float) -> "Arrival":
        if isinstance(item, Spike):
            searched = words.of(item.brand, *(phrase.text for phrase in item.phrases))
            return cls(_spike_row(item, raised), json, searched)
        review = item.review
        searched = words.of(review.title, review.text, review.brand, review.id)
        return cls(_alert_row(item, raised), json, searched, other_ids(item))


def add(connection: sa.Connection, arrivals: Iterable[Arrival]) -> None:
    """Leaves out what is there already or was erased, and what Fervor cannot have written."""
    arrived = {
        each.row.alert_id: each
        for each in sorted(arrivals, key=attrgetter("row.urgent"))
        if ALERT_ID.fullmatch(each.row.alert_id)
    }
    if not arrived:
        return
    wanted = chain(arrived, *map(attrgetter("other_ids"), arrived.values()))
    found = sa.select(alerts.c.alert_id, alerts.c.urgent)
    found = found.where(among(connection, alerts.c.alert_id, wanted))
    known = {row.alert_id: row.urgent for row in connection.execute(found)}
    gone = erased(connection, arrived)
    # A later model may find urgent what an earlier one did not, under the same id.
    new = {
        id: each
        for id, each in arrived.items()
        if id not in gone and (id not in known or each.row.urgent > known[id])
    }
    if not new:
        return
    if escalated := known.keys() & new:
        delete(connection, alerts.c.alert_id.in_(escalated))
    _insert(connection, new.values())
    for id, each in new.items():
        if id in known:
            _note(connection, id, "reopened", "A later model found it urgent.")
        for earlier in each.other_ids:
            if earlier in known:
                _supersede(connection, earlier, id, reopen=each.row.urgent > known[earlier])
        known[id] = each.row.urgent


def delete(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    ids = connection.scalars(alerts.delete().where(which).returning(alerts.c.id)).all()
    connection.execute(messages.delete().where(messages.c.id.in_(ids)))
    connection.execute(words.table.delete().where(words.table.c.rowid.in_(ids)))


def other_ids(alert: Alert) -> list[str]:
    """Those that its review would have under another label."""
    labels = OTHER_LABELS.get(alert.label, SCORED)
    return alert_ids([alert.review] * len(labels), labels, [astuple(alert.source)] * len(labels))


def quote_id(review: Review) -> str:
    """Stands for a review among a spike's examples, which have no alert's id."""
    return xxh3_128_hexdigest(msgspec.msgpack.encode((review.brand, review.text[:QUOTE])))


def erased(connection: sa.Connection, ids: Iterable[str]) -> set[str]:
    found = among(connection, marks.c.alert_id, ids), marks.c.action == "erased"
    return set(connection.scalars(sa.select(marks.c.alert_id).where(*found)))


def without_erased(connection: sa.Connection, json: bytes) -> bytes:
    """A spike, less the examples that were erased."""
    spike = msgspec.json.decode(json, type=Spike)
    gone = erased(connection, map(quote_id, spike.examples))
    spike.examples = [review for review in spike.examples if quote_id(review) not in gone]
    return msgspec.json.encode(spike)


def _insert(connection: sa.Connection, new: Collection[Arrival]) -> None:
    last_id = connection.execute(sa.select(state.c.last_id)).scalar_one()
    connection.execute(state.update().values(last_id=last_id + len(new)))
    for each in new:
        each.row.id = last_id = last_id + 1
        if each.row.severity == SPIKE:
            each.json = without_erased(connection, each.json)
    insert(connection, alerts, [astuple(each.row) for each in new])
    insert(connection, messages, [(each.row.id, each.json) for each in new])
    words.add(connection, [(each.row.id, each.words) for each in new])


def _alert_row(alert: Alert, raised: float) -> Row:
    label = LABELS.index(alert.label if alert.label in ENDS else "neither")
    return Row(
        0,
        alert.alert_id,
        raised,
        time=_seconds(alert.review.time, alert.source.timestamp / 1000, raised),
        urgent=bool(alert.urgent),
        severity=URGENT if alert.urgent else POSITIVE if label else NEGATIVE,
        probability=alert.probability,
        label=label,
        brand=brand_number(alert.review.brand),
        tags=_mask(alert.themes + alert.urgent),
        language=alert.language and storable(alert.language[:16]),
    )


def _spike_row(spike: Spike, raised: float) -> Row:
    return Row(
        0,
        spike.alert_id,
        raised,
        time=_seconds(spike.detected, raised, raised),
        severity=SPIKE,
        probability=float(spike.label != "very_positive"),  # so that bad ones come first
        brand=brand_number(spike.brand),
        tags=_mask(spike.themes),
    )


def _supersede(connection: sa.Connection, earlier: str, later: str, *, reopen: bool) -> None:
    """A new model gave the review another label. It is open once, or stays handled."""
    close = alerts.update().where(alerts.c.open).values(open=False)
    if connection.execute(close.where(alerts.c.alert_id == earlier)).rowcount:
        _note(connection, earlier, "handled", "A later model raised it again, with another label.")
    elif not reopen:
        connection.execute(close.where(alerts.c.alert_id == later))
        _note(connection, later, "handled", "It was handled under an earlier model's label.")


def _note(connection: sa.Connection, alert_id: str, action: str, note: str) -> None:
    mark = {"action": action, "note": note, "author": "Fervor", "time": time.time()}
    connection.execute(marks.insert().values(alert_id=alert_id, **mark))


@functools.lru_cache(4096)
def _mask(names: tuple[str, ...]) -> int:
    return tag_mask(name for name in names if name in TAGS)


def _seconds(written: str | None, otherwise: float, raised: float) -> float:
    """No later than `raised`, or a wrong date would stay at the top."""
    try:
        return min(datetime.fromisoformat(written or "").timestamp(), raised)
    except ValueError:
        return min(otherwise, raised)
