"""What an outcome puts on which topic, and how that is cut to fit the broker's size limit."""

import logging
from typing import Any

import msgspec
import numpy as np
from msgspec.json import encode

from stream_app.kafka.topics import tallies_topic
from stream_app.messages import DEAD_LETTER_HEADERS, Alert, Source, Unscored
from stream_app.scoring.batch import Outcome
from stream_app.scoring.parse import Rejection
from stream_app.settings import Settings

log = logging.getLogger(__name__)


class Letter(msgspec.Struct, gc=False):
    topic: str
    value: bytes
    key: bytes | str | None = None
    partition: int = -1  # by the key
    headers: Any = None


def letters(settings: Settings, outcome: Outcome) -> list[Letter]:
    topics = np.array([settings.very_negative_topic, settings.very_positive_topic], object)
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


def shorten(settings: Settings, letter: Letter) -> Letter | None:
    """Half of a letter that the broker finds too large. `source` still leads to the whole."""
    if letter.topic == tallies_topic(settings):
        log.error("A tally is too large for %s, so brand monitoring misses it", letter.topic)
        return None
    if letter.headers is not None:
        ours = dict(letter.headers) | {"truncated": "true"}
        headers = [(name, ours[name]) for name in DEAD_LETTER_HEADERS]
        return Letter(letter.topic, _half(letter.value), headers=headers)
    kind = Alert if "alert_id" in msgspec.json.decode(letter.value) else Unscored
    message: Any = msgspec.json.decode(letter.value, type=kind)
    review, message.truncated = message.review, True
    if not review.text and not review.title:
        review.url = None
    review.text, review.title = _half(review.text), review.title and _half(review.title)
    if kind is Alert:
        message.evidence = [
            phrase
            for phrase in message.evidence
            if phrase.end <= len(getattr(review, phrase.field) or "")
        ]
    return msgspec.structs.replace(letter, value=encode(message))


def _half(sequence: Any) -> Any:
    return sequence[: len(sequence) // 2]
