"""Alerts and spikes into the database, each once, and out of it again."""

import functools
import re
import time
from collections.abc import Iterable, Sequence
from datetime import datetime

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
from stream_app.messages.shapes import Alert, Spike, alert_id

ALERT_ID = re.compile(r"[\w-]{1,64}")
SCORED = (*ENDS, "neither")
QUOTE = 100  # characters by which a spike's example is known, as it may be cut


class Arrival(msgspec.Struct, gc=False):
    item: Alert | Spike
    json: bytes
    raised: float


class Row(msgspec.Struct, gc=False):
    """The columns of `alerts`, in their order."""

    id: int
    alert_id: str
    raised: float
    time: float
    open: bool = True
    urgent: bool = False
    severity: int = SPIKE
    probability: float = 0
    label: int = -1
    brand: int = 0
    tags: int = 0
    language: str | None = None


def add(connection: sa.Connection, arrivals: Iterable[Arrival]) -> None:
    """Leaves out what is there already or was erased, and what Fervor cannot have written."""
    arrived = {
        each.item.alert_id: each
        for each in sorted(arrivals, key=lambda each: _is_urgent(each.item))
        if ALERT_ID.fullmatch(each.item.alert_id)
    }
    if not arrived:
        return
    ids = {id: ids_of(each.item) for id, each in arrived.items()}
    wanted = [id for own in ids.values() for id in own]
    found = sa.select(alerts.c.alert_id, alerts.c.urgent)
    found = found.where(among(connection, alerts.c.alert_id, wanted))
    known = {row.alert_id: row.urgent for row in connection.execute(found)}
    gone = erased(connection, arrived)
    # A later model may find urgent what an earlier one did not, under the same id.
    new = [
        each
        for id, each in arrived.items()
        if id not in gone and (id not in known or _is_urgent(each.item) > known[id])
    ]
    if not new:
        return
    if escalated := [each.item.alert_id for each in new if each.item.alert_id in known]:
        delete(connection, alerts.c.alert_id.in_(escalated))
    _insert(connection, new)
    for each in new:
        id, urgent = each.item.alert_id, _is_urgent(each.item)
        if id in known:
            _note(connection, id, "reopened", "A later model found it urgent.")
        for earlier in known.keys() & ids[id] - {id}:
            _supersede(connection, earlier, id, reopen=urgent > known[earlier])
        known[id] = urgent


def delete(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    ids = connection.scalars(alerts.delete().where(which).returning(alerts.c.id)).all()
    connection.execute(messages.delete().where(messages.c.id.in_(ids)))
    connection.execute(words.table.delete().where(words.table.c.rowid.in_(ids)))


def ids_of(item: Alert | Spike) -> set[str]:
    """Its own id, and those that its review would have under another label."""
    if isinstance(item, Spike):
        return {item.alert_id}
    others = [alert_id(item.review, label, item.source) for label in SCORED if label != item.label]
    return {item.alert_id, *others}


def quote_id(review: Review) -> str:
    """Stands for a review among a spike's examples, which have no alert's id."""
    return xxh3_128_hexdigest(msgspec.msgpack.encode((review.brand, review.text[:QUOTE])))


def erased(connection: sa.Connection, ids: Iterable[str]) -> set[str]:
    found = among(connection, marks.c.alert_id, ids), marks.c.action == "erased"
    return set(connection.scalars(sa.select(marks.c.alert_id).where(*found)))


def without_erased(connection: sa.Connection, spike: Spike) -> bytes:
    gone = erased(connection, map(quote_id, spike.examples))
    kept = [review for review in spike.examples if quote_id(review) not in gone]
    return msgspec.json.encode(msgspec.structs.replace(spike, examples=kept))


def _insert(connection: sa.Connection, new: Sequence[Arrival]) -> None:
    last_id = connection.execute(sa.select(state.c.last_id)).scalar_one()
    connection.execute(state.update().values(last_id=last_id + len(new)))
    rows, bodies, texts = [], [], {}
    for id, each in enumerate(new, last_id + 1):
        item, json = each.item, each.json
        if isinstance(item, Alert):
            row, review = _alert_row(id, item, each.raised), item.review
            searched = [review.title, review.text, review.brand, review.id]
        else:
            row, json = _spike_row(id, item, each.raised), without_erased(connection, item)
            searched = [item.brand, *(phrase.text for phrase in item.phrases)]
        rows.append(astuple(row))
        bodies.append((id, json))
        texts[id] = " ".join(filter(None, searched))
    insert(connection, alerts, rows)
    insert(connection, messages, bodies)
    words.add(connection, texts)


def _alert_row(id: int, alert: Alert, raised: float) -> Row:
    label = LABELS.index(alert.label if alert.label in ENDS else "neither")
    return Row(
        id,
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


def _spike_row(id: int, spike: Spike, raised: float) -> Row:
    return Row(
        id,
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


def _is_urgent(item: Alert | Spike) -> bool:
    return isinstance(item, Alert) and bool(item.urgent)


@functools.lru_cache(4096)
def _mask(names: tuple[str, ...]) -> int:
    return tag_mask(name for name in names if name in TAGS)


def _seconds(written: str | None, otherwise: float, raised: float) -> float:
    """No later than `raised`, or a wrong date would stay at the top."""
    try:
        return min(datetime.fromisoformat(written or "").timestamp(), raised)
    except ValueError:
        return min(otherwise, raised)
