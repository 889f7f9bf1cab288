"""What an outcome puts on which topic."""

from typing import Any

import msgspec
import numpy as np
from msgspec.json import encode

from stream_app.kafka.topics import alert_topics
from stream_app.messages import Source
from stream_app.scoring.batch import Outcome
from stream_app.scoring.parse import Rejection
from stream_app.settings import Settings


class Letter(msgspec.Struct, gc=False):
    topic: str
    value: bytes
    key: bytes | str | None = None
    partition: int = -1  # by the key
    headers: Any = None


def letters(settings: Settings, outcome: Outcome) -> list[Letter]:
    topics = np.array([*alert_topics(settings).values()], object)
    reviews, rows = outcome.reviews, outcome.alert_rows
    brands = [reviews[row].brand for row in rows.tolist()]
    return [
        *map(Letter, topics[outcome.codes[rows]].tolist(), outcome.alerts, brands),
        *[Letter(settings.unscored_topic, encode(u), u.review.brand) for u in outcome.unscored],
    ]


def dead_letter(settings: Settings, message: Any, source: Source, why: Rejection) -> Letter:
    """The message as it came, with Fervor's headers after its own."""
    try:
        headers = message.headers() or []
    except (UnicodeError, SystemError):  # a name that is not UTF-8
        headers = []
    headers = [*headers, ("reason", why.reason), ("detail", why.detail), ("source", encode(source))]
    return Letter(settings.dead_letter_topic, message.value(), message.key(), headers=headers)
