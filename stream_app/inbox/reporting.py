"""The report of `fervor report`, from the inbox's daily counts and its alerts."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

import msgspec
import sqlalchemy as sa

from fervor.labels import LABELS, UNSCORED
from fervor.report.counts import DailyCounts
from fervor.report.quotes import Quote
from fervor.report.summary import summarise
from stream_app.inbox import trends, views
from stream_app.inbox.counting import DAY
from stream_app.inbox.tables import days as daily
from stream_app.messages.shapes import Alert

MOST_ROWS, WEEKS, MOST_BRANDS = 50_000, 26, 10_000  # a row is a brand's day; they bound the memory


def report(connection: sa.Connection) -> str:
    from fervor.report.page import render  # its libraries take 10 MB, and many never ask

    scope, notes = _scope(connection)
    query = sa.select(daily.c.name, daily.c.day, daily.c.themes, *trends.COUNTS).where(scope)
    counts = DailyCounts.of(_counts(connection.execute(query.order_by(daily.c.day))))
    return render(summarise(counts, Quotes(connection), notes))


class Quotes:
    """The reviews that the report shows. Only those that raised an alert have their text here."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def examples(self, brand: str, label: Any, theme: Any, days: range, most: int) -> list[Quote]:
        return self._first(_view(days, brand=brand, label=label, theme=theme), most)

    def urgent(self, days: range | None, most: int) -> tuple[int, list[Quote]]:
        view = _view(days, urgent="any", sort="time")
        return views.exact_count(self._connection, view), self._first(view, most)

    def _first(self, view: views.View, most: int) -> list[Quote]:
        items = views.page(self._connection, view, most=most).items
        alerts = (msgspec.json.decode(item.message, type=Alert) for item in items)
        return [
            Quote(
                a.review,
                a.themes,
                a.urgent,
                [a.urgent_sentence] if a.urgent_sentence else a.evidence,
            )
            for a in alerts
        ]


def _view(days: range | None, **filters: Any) -> views.View:
    span: dict[str, Any] = {"since": days.start * DAY, "before": days.stop * DAY} if days else {}
    return views.View(status="all", **span, **filters)


def _scope(connection: sa.Connection) -> tuple[sa.ColumnElement[bool], list[str]]:
    """All counts if they are few enough, or else those of the latest weeks and largest brands."""
    if connection.execute(sa.select(sa.func.count()).select_from(daily)).scalar_one() <= MOST_ROWS:
        return sa.true(), []
    recent = daily.c.day > trends.latest_day(connection) - 7 * WEEKS
    sizes = sa.select(daily.c.brand, sa.func.count()).where(recent).group_by(daily.c.brand)
    reviews = sa.func.sum(daily.c.very_negative + daily.c.very_positive + daily.c.neither)
    brands, rows = zip(*connection.execute(sizes.order_by(reviews.desc())), strict=True)
    kept = brands[: min(sum(total <= MOST_ROWS for total in accumulate(rows)), MOST_BRANDS)]
    note = f"This covers {WEEKS} weeks of the largest {len(kept):,} of {len(brands):,} brands."
    return recent & daily.c.brand.in_(kept), [note]


def _counts(rows: Iterable[Any]) -> Iterator[tuple[str, int, str, str | None, int]]:
    for brand, day, themes, *counts in rows:
        for label, count in zip(LABELS[:UNSCORED], counts, strict=True):
            yield brand, day, label, None, count
            for theme, part in themes.get(label, {}).items():
                yield brand, day, label, theme, part
