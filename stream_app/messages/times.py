"""The times of a batch of reviews, in whatever form each was sent."""

import functools
import math
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any

import msgspec

from fervor.files.dates import day_comes_first, parse_time
from fervor.review import brand_key

Rfc3339Times = list[Annotated[datetime, msgspec.Meta(tz=True)] | None]
Time = tuple[str | None, float]  # ISO 8601, and epoch seconds
NO_TIME: Time = None, math.nan
DAY = 86_400
MOST_BRANDS = 100_000


class TimeReader:
    """Remembers whether each brand writes the day or the month first."""

    def __init__(self) -> None:
        self._day_first: dict[str, bool] = {}

    def settle(self, reviews: list[Any], sent: Iterable[float]) -> list[float]:
        """Leaves each review's `time` in ISO 8601, or None. Returns them in epoch seconds, or NaN.

        `sent` has the time of each one's message, or NaN.
        """
        given = [review.time for review in reviews]
        if given.count(None) == len(given):
            return [math.nan] * len(given)
        try:
            times = msgspec.convert(given, Rfc3339Times)
            return [time.timestamp() if time else math.nan for time in times]
        except msgspec.ValidationError:
            readings = list(map(_readings, given))
        if len(self._day_first) > MOST_BRANDS:
            self._day_first.clear()
        for review, (_, _, order) in zip(reviews, readings, strict=True):
            if order is not None:
                self._day_first[brand_key(review.brand)] = order
        seconds = []
        for review, (time, month_first, _), now in zip(reviews, readings, sent, strict=False):
            if month_first is not time:
                time = self._choose(time, month_first, review.brand, now)
            review.time = time[0]
            seconds.append(time[1])
        return seconds

    def _choose(self, day_first: Time, month_first: Time, brand: str | None, sent: float) -> Time:
        """Between the readings of a date such as 03/04/2025, which lie four weeks apart or more."""
        if (order := self._day_first.get(brand_key(brand))) is not None:
            return day_first if order else month_first
        past = [time for time in (day_first, month_first) if time[1] < sent + 2 * DAY]
        if len(past) == 2:
            past = [time for time in past if time[1] > sent - 7 * DAY]
        return past[0] if past else NO_TIME


@functools.lru_cache(4096)  # a written date is slow to read, and comes again and again
def _readings(given: str | float | None) -> tuple[Time, Time, bool | None]:
    """Day first and month first, which are one object unless they differ, and the order shown."""
    if isinstance(given, str) and given[4:5] == "-":
        try:
            if (exact := datetime.fromisoformat(given)).tzinfo:
                time: Time = given, exact.timestamp()
                return time, time, None
        except ValueError:
            pass
    if only := parse_time(given):
        order = day_comes_first(given) if isinstance(given, str) else None
        return (time := _both_forms(only)), time, order
    return _both_forms(parse_time(given, True)), _both_forms(parse_time(given, False)), None


def _both_forms(time: datetime | None) -> Time:
    return (time.isoformat(), time.timestamp()) if time else NO_TIME
