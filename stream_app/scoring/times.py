"""The times that come with a batch of reviews, in whatever form each was sent."""

import functools
import math
from datetime import datetime
from typing import Annotated, Any

import msgspec

from fervor.files.values import parse_time

Rfc3339Times = list[Annotated[datetime, msgspec.Meta(tz=True)] | None]


def settle_times(reviews: list[Any]) -> list[float]:
    """Leaves each review's `time` in ISO 8601, or None. Returns them in epoch seconds, or NaN."""
    try:
        times = msgspec.convert([review.time for review in reviews], Rfc3339Times)
    except msgspec.ValidationError:
        seconds = [math.nan] * len(reviews)
        for row, review in enumerate(reviews):
            review.time, seconds[row] = _settle(review.time)
        return seconds
    return [time.timestamp() if time else math.nan for time in times]


@functools.lru_cache(4096)  # a written date is slow to read, and comes again and again
def _settle(given: str | float | None) -> tuple[str | None, float]:
    if isinstance(given, str) and given[4:5] == "-":
        try:
            if (exact := datetime.fromisoformat(given)).tzinfo:
                return given, exact.timestamp()
        except ValueError:
            pass
    time = parse_time(given)
    return (time.isoformat(), time.timestamp()) if time else (None, math.nan)
