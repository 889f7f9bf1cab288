"""What an outcome puts on which topic, and how a record is cut to fit the broker's limit."""

import logging
from typing import Any

import msgspec
from msgspec.json import encode

from stream_app.kafka.topics import alert_topics, tallies_topic
from stream_app.messages.parse import Rejection
from stream_app.messages.shapes import DEAD_LETTER_HEADERS, Alert, Source, Unscored, shortened
from stream_app.scoring.batch import Outcome
from stream_app.settings import Settings

log = logging.getLogger(__name__)


class OutgoingRecord(msgspec.Struct, gc=False):
    topic: str
    value: bytes
    key: bytes | str | None = None
    partition: int = -1  # by the key
    headers: Any = None


def records(settings: Settings, outcome: Outcome) -> list[OutgoingRecord]:
    reviews, rows = outcome.reviews, outcome.alert_rows
    topics = map(alert_topics(settings).__getitem__, outcome.scores.labels[rows].tolist())
    brands = [reviews[row].brand for row in rows.tolist()]
    return [
        *map(OutgoingRecord, topics, outcome.alerts, brands),
        *[
            OutgoingRecord(settings.unscored_topic, encode(u), u.review.brand)
            for u in outcome.unscored
        ],
    ]


def dead_letter(settings: Settings, message: Any, source: Source, why: Rejection) -> OutgoingRecord:
    """The message as it came, with Fervor's headers after its own."""
    try:
        headers = message.headers() or []
    except (UnicodeError, SystemError):  # a name that is not UTF-8
        headers = []
    headers = [*headers, ("reason", why.reason), ("detail", why.detail), ("source", encode(source))]
    return OutgoingRecord(
        settings.dead_letter_topic, message.value(), message.key(), headers=headers
    )


def shorten(settings: Settings, record: OutgoingRecord) -> OutgoingRecord | None:
    """Half of a record that the broker finds too large. `source` still leads to the whole."""
    if record.topic == tallies_topic(settings):
        log.error("A tally is too large for %s, so brand monitoring misses it", record.topic)
        return None
    if record.headers is not None:
        ours = dict(record.headers) | {"truncated": "true"}
        headers = [(name, ours[name]) for name in DEAD_LETTER_HEADERS]
        return OutgoingRecord(record.topic, record.value[: len(record.value) // 2], headers=headers)
    kind = Alert if "alert_id" in msgspec.json.decode(record.value) else Unscored
    message: Any = msgspec.json.decode(record.value, type=kind)
    whole = message.review
    review = shortened(whole, len(whole.text) // 2, len(whole.title or "") // 2)
    if not whole.text and not whole.title:
        review.url = None
    message.review, message.truncated = review, True
    if kind is Alert:
        message.evidence = [
            phrase
            for phrase in message.evidence
            if phrase.end <= len(getattr(review, phrase.field) or "")
        ]
    return msgspec.structs.replace(record, value=msgspec.json.encode(message))
