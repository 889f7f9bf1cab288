"""What a moderator asks for: a page of alerts, and how many there are."""

from collections import Counter
from typing import Annotated, Any, Literal

import msgspec
import sqlalchemy as sa
from msgspec import Meta

from fervor.labels import LABELS, THEMES, URGENT_KINDS, tag_mask
from stream_app.inbox import marking, searching
from stream_app.inbox.tables import SEVERITIES, SPIKE, URGENT, alerts, brand_number, messages
from stream_app.messages.shapes import Alert

PAGE = 50
MOST_COUNTED, MOST_COUNTED_IN_SEARCH = 10_000, 500
Id = Annotated[int, Meta(ge=0, lt=2**62)]
Cursor = list[Annotated[float, Meta(ge=-1e15, le=1e15)]]  # where an alert sorts


class View(msgspec.Struct, frozen=True):
    """Each filter that is given must hold. Times are the reviews' own, in epoch seconds."""

    status: Literal["open", "handled", "all"] = "open"
    sort: Literal["severity", "time"] = "severity"
    search: Annotated[str, Meta(max_length=200)] = ""
    brand: str | None = None  # "" is no brand
    label: Literal["very_negative", "very_positive", "neither", "spike"] | None = None
    theme: Literal[THEMES] | None = None  # type: ignore[valid-type]
    urgent: Literal[("any", *URGENT_KINDS)] | None = None  # type: ignore[valid-type]
    language: Annotated[str, Meta(pattern=r"^[\w-]{1,16}$")] | None = None
    probability: Annotated[float, Meta(ge=0, le=1)] | None = None  # at least
    since: float | None = None
    before: float | None = None
    after_id: Id | None = None  # stored after that alert
    up_to_id: Id | None = None


class Item(msgspec.Struct):
    id: int
    time: float
    open: bool
    message: msgspec.Raw
    contradicted: bool
    marks: list[marking.Mark]


class Page(msgspec.Struct):
    items: list[Item]
    next: Cursor | None


class Count(msgspec.Struct):
    alerts: int = 0
    or_more: bool = False


def page(
    connection: sa.Connection, view: View, after: Cursor | None = None, most: int = PAGE
) -> Page:
    """Urgent first, then as `view.sort` says. A search gives the latest stored first."""
    rows = _sorted(connection, view, after, most + 1)
    last = list(map(float, rows[most - 1])) if len(rows) > most else None
    ids = [row[-1] for row in rows[:most]]
    found = {item.id: item for item in _items(connection, alerts.c.id.in_(ids))}
    return Page([found[id] for id in ids if id in found], last)


def alert_ids(connection: sa.Connection, view: View) -> list[str]:
    """Of as many as can be marked at once."""
    ids = [row[-1] for row in _sorted(connection, view, None, marking.MOST_AT_ONCE)]
    return list(connection.scalars(sa.select(alerts.c.alert_id).where(alerts.c.id.in_(ids))))


def one(connection: sa.Connection, alert_id: str) -> Item | None:
    return next(iter(_items(connection, alerts.c.alert_id == alert_id)), None)


def counts(connection: sa.Connection, view: View) -> dict[str, Count]:
    """Of "all", "urgent" and each label. Counting stops early, so that it stays quick."""
    if view.search:
        most = MOST_COUNTED_IN_SEARCH
        parts = [[(r.urgent, r.label, 1) for r in _searched(connection, view, None, most)]]
    else:
        parts, most = _grouped(connection, view), MOST_COUNTED
    found: Counter[str] = Counter()
    cut: set[str] = set()
    names = ["all", "urgent", "spike", *LABELS[:-1]]
    for groups in parts:
        own: Counter[str] = Counter()
        for urgent, label, count in groups:
            for name in "all", "spike" if label < 0 else LABELS[label], *["urgent"] * urgent:
                own[name] += count
        found += own
        if own["all"] == most:
            cut.update(own if len(parts) > 1 else names)
    return {name: Count(found[name], name in cut) for name in names}


def exact_count(connection: sa.Connection, view: View) -> int:
    """Of a view with no search."""
    query = _matching(view, sa.func.count()).where(_has_state(view))
    return connection.execute(query).scalar_one()


def _sorted(connection: sa.Connection, view: View, after: Cursor | None, most: int) -> list[Any]:
    """The sort keys of the first alerts. Each key ends in the alert's id."""
    if view.search:
        below = int(after[-1]) if after else None
        return [(row.id,) for row in _searched(connection, view, below, most)]
    key: list[sa.ColumnElement[Any]]
    if view.sort == "time":
        key = [alerts.c.urgent, alerts.c.time, alerts.c.id]
    else:
        key = [alerts.c.severity, alerts.c.probability, alerts.c.id]
    query = _matching(view, *key).order_by(*(c.desc() for c in key)).limit(most)
    if after and len(after) == len(key):
        bounds = (column.type.python_type(value) for column, value in zip(key, after, strict=True))
        query = query.where(sa.tuple_(*key) < sa.tuple_(*bounds))
    # The indexes are in order within the open alerts, and within the handled.
    each = (query.where(alerts.c.open == state) for state in _states(view))
    return sorted((row for part in each for row in connection.execute(part)), reverse=True)[:most]


def _searched(connection: sa.Connection, view: View, below: int | None, most: int) -> list[Any]:
    query = _matching(view, alerts.c.id, alerts.c.urgent, alerts.c.label).where(_has_state(view))
    return searching.latest(connection, query, view.search, below, most)


def _grouped(connection: sa.Connection, view: View) -> list[Any]:
    """For each severity, or for all that are new, counts by urgency and label."""
    matching = _matching(view, alerts.c.urgent, alerts.c.label).where(_has_state(view))
    parts = [matching]
    if view.after_id is None:
        parts = [matching.where(alerts.c.severity == n) for n in SEVERITIES]
    limited = (part.limit(MOST_COUNTED).subquery() for part in parts)
    queries = (sa.select(rows, sa.func.count()).group_by(*rows.c) for rows in limited)
    return [connection.execute(query).all() for query in queries]


def _matching(view: View, *columns: Any) -> sa.Select:
    """By all of the view's filters but its status and its search."""
    query, c = sa.select(*columns).select_from(alerts), alerts.c
    if view.brand is not None:
        query = query.where(c.brand == brand_number(view.brand))
    if view.label == "spike":
        query = query.where(c.severity == SPIKE)
    elif view.label:
        query = query.where(c.label == LABELS.index(view.label))
    if view.urgent:
        query = query.where(c.urgent == True if view.sort == "time" else c.severity == URGENT)  # noqa: E712
    if mask := tag_mask(tag for tag in (view.theme, view.urgent) if tag and tag != "any"):
        query = query.where(c.tags.bitwise_and(mask) == mask)
    bounds = (
        (view.language, c.language.__eq__),
        (view.probability, c.probability.__ge__),
        (view.since, c.time.__ge__),
        (view.before, c.time.__lt__),
        (view.after_id, c.id.__gt__),
        (view.up_to_id, c.id.__le__),
    )
    return query.where(*(holds(value) for value, holds in bounds if value is not None))


def _states(view: View) -> list[bool]:
    return [True, False] if view.status == "all" else [view.status == "open"]


def _has_state(view: View) -> sa.ColumnElement[bool]:
    return alerts.c.open.in_(_states(view))


def _items(connection: sa.Connection, which: sa.ColumnElement[bool]) -> list[Item]:
    query = sa.select(alerts, messages.c.json).join(messages, messages.c.id == alerts.c.id)
    rows = connection.execute(query.where(which)).all()
    marks = marking.history(connection, [row.alert_id for row in rows])
    return [
        Item(
            row.id,
            row.time,
            row.open,
            msgspec.Raw(row.json),
            row.severity != SPIKE and msgspec.json.decode(row.json, type=Alert).surely_contradicted,
            marks[row.alert_id],
        )
        for row in rows
    ]
