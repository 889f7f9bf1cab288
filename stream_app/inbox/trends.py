"""Brands side by side, from the daily counts."""

import math
from typing import Annotated, Any, Literal

import msgspec
import sqlalchemy as sa
from msgspec import Meta

from stream_app.inbox.counting import DAY
from stream_app.inbox.tables import SPIKE, alerts, days, messages
from stream_app.messages.shapes import Spike

MOST_PERIODS = 30
COUNTS = days.c.very_negative, days.c.very_positive, days.c.neither


class Choice(msgspec.Struct):
    days: Annotated[int, Meta(ge=1, le=36_500)] = 30  # up to the latest review's
    order: Literal["reviews", "very_negative", "very_positive", "spikes", "name"] = "spikes"
    name: str = ""  # any part of it
    most: Annotated[int, Meta(ge=1)] = 25


class Trend(msgspec.Struct):
    """Each period is a count of very negative, very positive and other reviews."""

    brand: str
    periods: list[list[int]]
    spikes: list[Spike]


class Trends(msgspec.Struct):
    start: int  # of the first period, in epoch seconds
    period_days: int
    brands: int  # that match, of which `shown` are the first
    quiet: int  # that match, but have no review in the periods
    shown: list[Trend]


def names(connection: sa.Connection) -> list[str]:
    found = connection.scalars(sa.select(sa.func.min(days.c.name)).group_by(days.c.brand))
    return sorted(found, key=str.casefold)


def latest_day(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(days.c.day))) or 0


def overview(connection: sa.Connection, choice: Choice) -> Trends:
    """All on the same periods, which end with the latest review's day."""
    last = latest_day(connection)
    span = min(choice.days, last + 1 - (connection.scalar(sa.func.min(days.c.day)) or 0))
    length = math.ceil(span / MOST_PERIODS)
    periods = math.ceil(span / length)
    first = last + 1 - periods * length
    spikes = _spikes(connection, first * DAY)

    def rank(brand: Any) -> Any:
        _, name, negative, positive, neither = brand
        reviews = negative + positive + neither
        return {
            "name": name.casefold(),
            "reviews": -reviews,
            "spikes": (-len(spikes.get(brand[0], ())), -reviews),
            "very_negative": (-negative / reviews, -reviews),
            "very_positive": (-positive / reviews, -reviews),
        }[choice.order]

    sums = sa.select(days.c.brand, sa.func.min(days.c.name), *map(sa.func.sum, COUNTS))
    every = connection.execute(sums.where(days.c.day >= first).group_by(days.c.brand))
    brands = sorted((b for b in every if choice.name.casefold() in b[1].casefold()), key=rank)
    shown = {
        number: Trend(name, [[0, 0, 0] for _ in range(periods)], spikes.get(number, []))
        for number, name, *_ in brands[: choice.most]
    }
    daily = sa.select(days.c.brand, days.c.day, *COUNTS).where(days.c.day >= first)
    for number, day, *counts in connection.execute(daily.where(days.c.brand.in_(shown))):
        for label, count in enumerate(counts):
            shown[number].periods[(day - first) // length][label] += count
    matching = sum(choice.name.casefold() in name.casefold() for name in names(connection))
    return Trends(first * DAY, length, len(brands), matching - len(brands), list(shown.values()))


def _spikes(connection: sa.Connection, since: float) -> dict[int, list[Spike]]:
    """By brand, the latest first."""
    query = sa.select(alerts.c.brand, messages.c.json).join(messages, messages.c.id == alerts.c.id)
    recent = alerts.c.open.in_([True, False]), alerts.c.severity == SPIKE, alerts.c.time >= since
    found: dict[int, list[Spike]] = {}
    for brand, json in connection.execute(query.where(*recent).order_by(alerts.c.time.desc())):
        found.setdefault(brand, []).append(msgspec.json.decode(json, type=Spike))
    return found
