"""From message values to reviews. An optional field that cannot be read is left out."""

import math
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from fervor.errors import FervorError
from fervor.review import Review
from stream_app.messages.envelopes import unwrapped
from stream_app.messages.parse import MAX_DEPTH, Rejection, parse
from stream_app.messages.paths import MISSING, find, quick_reader
from stream_app.messages.ratings import RatingReader
from stream_app.messages.times import TimeReader
from stream_app.settings import Settings

MAX_NAME = 256  # characters of a brand or an id; the rest is cut
MAX_URL = 4096  # a longer one is left out
Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME)]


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
        self._ratings, self._times = RatingReader(settings.rating_scale), TimeReader()
        self._registry = None
        if settings.schema_registry_url:
            try:
                from stream_app.messages.registry import Registry
            except ImportError:
                raise FervorError(
                    "schema_registry_url needs the `registry` extra. In a clone of Fervor, run "
                    "`uv sync --extra registry` or `pip install '.[registry]'`."
                ) from None
            self._registry = Registry(settings)

    def decode(self, values: Sequence[bytes | None], timestamps: Any = None) -> Decoded:
        """Raises TryAgainLater, but nothing for a bad value.

        The messages' `timestamps`, in epoch milliseconds, help to read a date such as 03/04/2025.
        """
        reviews = []
        others: dict[int, Rejection | None] = {}
        for row, value in enumerate(self._registry.as_json(values) if self._registry else values):
            if not isinstance(value, bytes):
                others[row] = value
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
                    others[row] = rejection.detached()
                    continue
                if review is None:
                    others[row] = None
                    continue
            if type(review.id) is int:
                review.id = str(review.id)
            reviews.append(review)
        self._ratings.settle(reviews)
        sent: Iterable[float] = repeat(math.nan)
        if timestamps is not None:
            sent = np.divide(
                np.delete(timestamps, list(others)) if others else timestamps, 1000
            ).data
        return Decoded(reviews, self._times.settle(reviews, sent), others)

    def _decode_carefully(self, value: bytes) -> Review | None:
        """None for a delete."""
        document, path = parse(value), self._paths["text"]
        if isinstance(document, dict) and find(document, path) is MISSING:
            document = unwrapped(document, path)
        if not isinstance(document, dict):
            return None if document is None else Review(_string(document) or "")
        found = {name: find(document, path) for name, path in self._paths.items()}
        if not isinstance(found["text"], str | None):
            raise _no_text(document, path, found["text"])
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
