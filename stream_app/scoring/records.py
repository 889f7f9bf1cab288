"""What an outcome puts on which topic, and how a record is cut to fit the broker's limit."""

import functools
import logging
from itertools import compress, repeat
from typing import Any

import msgspec
import numpy as np

from fervor.explanation import Phrase
from fervor.labels import UNSCORED, VERY_NEGATIVE, VERY_POSITIVE
from fervor.review import Review
from stream_app.kafka.topics import tallies_topic
from stream_app.messages.alerts import alerts
from stream_app.messages.parse import Rejection
from stream_app.messages.shapes import DEAD_LETTER_HEADERS, Alert, Source, Unscored, shortened
from stream_app.scoring.batch import Outcome
from stream_app.settings import Settings

_encode = msgspec.json.Encoder().encode
log = logging.getLogger(__name__)


class OutgoingRecord(msgspec.Struct, gc=False):
    topic: str
    value: bytes
    key: bytes | None = None
    partition: int = -1  # by the key
    headers: list[tuple[str, Any]] | None = None


def records(settings: Settings, outcome: Outcome) -> list[OutgoingRecord]:
    """An alert that is both extreme and urgent goes on two topics, as the same bytes."""
    reviews, scores = outcome.reviews, outcome.scores
    rows = np.flatnonzero(scores.extreme | scores.is_urgent)
    values = alerts(settings, reviews, outcome.places, outcome.ratings, scores, rows, outcome.model)
    brands = [_key(reviews[row].brand) for row in rows.data]
    outgoing: list[OutgoingRecord] = []
    for topic, wanted in (
        (settings.urgent_topic, scores.is_urgent),
        (settings.very_negative_topic, scores.codes == VERY_NEGATIVE),
        (settings.very_positive_topic, scores.codes == VERY_POSITIVE),
    ):
        own = wanted[rows].tolist()
        outgoing += map(OutgoingRecord, repeat(topic), compress(values, own), compress(brands, own))
    for row in np.flatnonzero(scores.codes == UNSCORED).tolist():
        source = Source(settings.reviews_topic, *outcome.places[row].tolist())
        value = _encode(Unscored(reviews[row], scores.reasons[row], source, group=settings.group))
        outgoing.append(OutgoingRecord(settings.unscored_topic, value, _key(reviews[row].brand)))
    return outgoing


@functools.lru_cache(16_384)
def _key(brand: str | None) -> bytes | None:
    return None if brand is None else brand.encode()


def dead_letter(settings: Settings, message: Any, source: Source, why: Rejection) -> OutgoingRecord:
    """The message as it came, with Fervor's headers after its own."""
    try:
        headers = message.headers() or []
    except (UnicodeError, SystemError):  # a name that is not UTF-8
        headers = []
    ours = why.reason.encode(), why.detail.encode(), _encode(source), settings.group.encode()
    headers = [*headers, *zip(DEAD_LETTER_HEADERS, ours, strict=False)]
    return OutgoingRecord(
        settings.dead_letter_topic, message.value(), message.key(), headers=headers
    )


def shorten(settings: Settings, record: OutgoingRecord) -> OutgoingRecord | None:
    """Half of a record that the broker finds too large. `source` still leads to the whole."""
    if record.topic == tallies_topic(settings):
        log.error("A tally is too large for %s, so brand monitoring misses it", record.topic)
        return None
    if record.headers is not None:
        ours = dict(record.headers) | {"truncated": b"true"}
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
        message.evidence = [phrase for phrase in message.evidence if _is_within(phrase, review)]
        if message.urgent_sentence and not _is_within(message.urgent_sentence, review):
            message.urgent_sentence = None
    return msgspec.structs.replace(record, value=_encode(message))


def _is_within(phrase: Phrase, review: Review) -> bool:
    return phrase.end <= len(getattr(review, phrase.field) or "")
