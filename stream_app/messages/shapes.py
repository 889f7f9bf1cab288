"""The messages that Fervor produces, as JSON."""

from collections.abc import Iterable
from typing import Any

import msgspec
from xxhash import xxh3_128_hexdigest

from fervor.explanation import Features, Phrase
from fervor.review import Review
from stream_app.settings import Settings

DEAD_LETTER_HEADERS = ("reason", "detail", "source", "group", "truncated")
SCHEMA = 1
SURE = 0.8  # a probability
_pack = msgspec.msgpack.Encoder().encode


class Source(msgspec.Struct, gc=False):
    """Where a review lay in Kafka. `timestamp` is the message's, in epoch milliseconds."""

    topic: str
    partition: int
    offset: int
    timestamp: int


class Alert(msgspec.Struct, gc=False):
    alert_id: str
    label: str
    probability: float
    review: Review
    evidence: list[Phrase]
    features: Features
    model: str
    source: Source
    rating_contradicts: bool = False  # the stars lie on the other side of three
    truncated: bool = False  # the review was cut to fit the broker's size limit
    schema: int = SCHEMA
    group: str | None = None  # of the deployment that raised it
    language: str | None = None
    themes: tuple[str, ...] = ()
    urgent: tuple[str, ...] = ()
    urgent_sentence: Phrase | None = None  # the one that made it so

    @property
    def surely_contradicted(self) -> bool:
        """Whether to tell a person so. Below SURE, the model is likelier wrong than the stars."""
        return self.rating_contradicts and self.probability >= SURE


class Unscored(msgspec.Struct, gc=False):
    review: Review
    reason: str
    source: Source
    truncated: bool = False
    group: str | None = None


class Recurring(msgspec.Struct):
    text: str
    reviews: int


class Spike(msgspec.Struct):
    """From `started` to `detected`, `extreme` of the brand's `reviews` had the label."""

    alert_id: str
    brand: str | None
    label: str
    reviews: int
    extreme: int
    share: float
    usual_share: float
    started: str
    detected: str
    phrases: list[Recurring]
    near_copy_share: float
    examples: list[Review]
    schema: int = SCHEMA
    group: str | None = None
    themes: tuple[str, ...] = ()  # those that rose, the largest rise first
    theme: str | None = None  # if set, what rose is the share of complaints about it

    @property
    def subject(self) -> str:
        """What rose, in words."""
        if self.theme:
            return f"complaints about {self.theme}"
        return f"{self.label.replace('_', ' ')} reviews"


def is_own(settings: Settings, group: str | None, source: Source | None) -> bool:
    """Whether a message is this deployment's, as several may share a topic.

    One that names no group is told by the review topic that it came from, where it has a source.
    """
    if group is not None:
        return group == settings.group
    return source is None or source.topic == settings.reviews_topic


def shortened(review: Review, text_length: int, title_length: int) -> Review:
    title = review.title and review.title[:title_length]
    return msgspec.structs.replace(review, text=review.text[:text_length], title=title)


def alert_ids(
    reviews: Iterable[Review], labels: Iterable[str], sources: Iterable[tuple[Any, ...]]
) -> list[str]:
    """The same whenever a review is processed again, by any worker or release."""
    return [
        xxh3_128_hexdigest(_pack((review.brand, review.id or source, review.text, label)))
        for review, label, source in zip(reviews, labels, sources, strict=True)
    ]


def alert_id(review: Review, label: str, source: Source) -> str:
    return alert_ids([review], [label], [msgspec.structs.astuple(source)])[0]
