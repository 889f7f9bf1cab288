"""From message values to reviews. An optional field that cannot be read is left out."""

import functools
import math
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, NamedTuple

import msgspec

from fervor.files.dates import parse_time
from fervor.files.values import stars
from fervor.review import Review
from stream_app.messages.parse import MAX_DEPTH, Rejection, parse
from stream_app.messages.paths import MISSING, find, quick_reader
from stream_app.settings import Settings

MAX_NAME = 256  # characters of a brand or an id; the rest is cut
MAX_URL = 4096  # a longer one is left out
Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME)]
Rfc3339Times = list[Annotated[datetime, msgspec.Meta(tz=True)] | None]


class TryAgainLater(Exception):
    """Decoding needs something that is away for now. No message is at fault."""


class Decoded(NamedTuple):
    reviews: list[Review]
    times: list[float]  # of each review, in epoch seconds, or NaN
    others: dict[int, Rejection | None]  # by row, what is no review; None is a tombstone


class Usual(Review):
    """The shape of nearly every message, which msgspec reads with no Python in between."""

    id: Name | Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] | None = None  # type: ignore[assignment]
    brand: Name | None = None
    time: Name | float | None = None  # type: ignore[assignment]
    rating: float | Name | None = None  # type: ignore[assignment]
    url: Annotated[str, msgspec.Meta(max_length=MAX_URL)] | None = None


class Decoder:
    def __init__(self, settings: Settings) -> None:
        self._paths = {
            name: getattr(settings, f"{name}_field") for name in Review.__struct_fields__
        }
        self._decode_usual = quick_reader(Usual, self._paths)
        self._stars = functools.lru_cache(1024)(lambda value: stars(value, settings.rating_scale))

    def decode(self, values: Sequence[bytes | None]) -> Decoded:
        """Raises TryAgainLater, but nothing for a bad value."""
        reviews = []
        others: dict[int, Rejection | None] = {}
        for row, value in enumerate(values):
            if value is None:
                others[row] = None
                continue
            try:
                review = self._decode_usual(value)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                review = None
            # msgspec skips unknown fields, so ask whether there is room in them for deep nesting.
            if review is None or (len(value) - len(review.text) > 2 * MAX_DEPTH and _nests(value)):
                try:
                    review = self._decode_carefully(value)
                except Rejection as rejection:
                    # A copy, as the traceback would keep the whole batch alive in a cycle.
                    others[row] = Rejection(rejection.reason, rejection.detail)
                    continue
            if type(review.id) is int:
                review.id = str(review.id)
            if review.rating is not None:
                review.rating = self._stars(review.rating)
            reviews.append(review)
        return Decoded(reviews, _settle_times(reviews), others)

    def _decode_carefully(self, value: bytes) -> Review:
        document = parse(value)
        if isinstance(document, str):
            return Review(document)
        found = {name: find(document, path) for name, path in self._paths.items()}
        if not isinstance(found["text"], str | None):
            raise _no_text(document, self._paths["text"], found["text"])
        id, brand, url = _string(found["id"]), _string(found["brand"]), _string(found["url"])
        return Usual(
            text=_string(found["text"]) or "",
            id=id and id[:MAX_NAME],
            title=_string(found["title"]),
            brand=brand and brand[:MAX_NAME],
            time=_string(found["time"], MAX_NAME),
            rating=_string(found["rating"], MAX_NAME),
            url=_string(url, MAX_URL),
        )


def _settle_times(reviews: list[Any]) -> list[float]:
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


def _nests(value: bytes) -> bool:
    return value.count(b"{") + value.count(b"[") > MAX_DEPTH


def _string(value: Any, longest: float = math.inf) -> str | None:
    if type(value) is not str:
        number = type(value) is int or (type(value) is float and math.isfinite(value))
        return str(value).removesuffix(".0") if number else None
    if len(value) > longest:
        return None
    if value.isascii():
        return value
    # JSON can spell half of a surrogate pair, which UTF-8 cannot.
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _no_text(document: dict[str, Any], path: str, text: Any) -> Rejection:
    fields = []
    for name, value in list(document.items())[:30]:
        inner = list(value)[:10] if isinstance(value, dict) else []
        fields += [f"{name}.{child}" for child in inner] or [name]
    there = ", ".join(ascii(field[:60]) for field in fields[:30]) or "none"
    fix = f"The fields there are: {there}. Set text_field to the one that holds the review."
    if text is MISSING:
        return Rejection("no_text_field", f"There is no field {path!r}. {fix}")
    kind = {dict: "an object", list: "an array", bool: "a boolean"}.get(type(text), "a number")
    return Rejection("text_not_a_string", f"The field {path!r} is {kind}, not a string. {fix}")
