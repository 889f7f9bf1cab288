"""What an outcome puts on which topic, and how a record is cut to fit the broker's limit."""

import logging
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from fervor.explanation import Phrase
from fervor.labels import UNSCORED, VERY_NEGATIVE, VERY_POSITIVE
from fervor.review import Review
from stream_app.kafka.topics import tallies_topic
from stream_app.messages.alerts import alerts
from stream_app.messages.columns import joined
from stream_app.messages.parse import Rejection
from stream_app.messages.shapes import DEAD_LETTER_HEADERS, Alert, Source, Unscored, shortened
from stream_app.scoring.batch import Outcome
from stream_app.scoring.outgoing import OutgoingRecord, Records, grouped
from stream_app.settings import Settings

_encode = msgspec.json.Encoder().encode
log = logging.getLogger(__name__)


def records(settings: Settings, outcome: Outcome) -> list[Records]:
    return [*_alerts(settings, outcome), *grouped(_unscored(settings, outcome))]


def _alerts(settings: Settings, outcome: Outcome) -> Iterator[Records]:
    """One that is both extreme and urgent goes on two topics, as the same bytes."""
    scores = outcome.scores
    rows = np.flatnonzero(scores.extreme | scores.is_urgent)
    reviews = list(map(outcome.reviews.__getitem__, rows.data))
    values = alerts(settings, reviews, outcome.places, outcome.ratings, scores, rows, outcome.model)
    keys = joined(_keys(reviews))
    for topic, wanted in (
        (settings.urgent_topic, scores.is_urgent),
        (settings.very_negative_topic, scores.codes == VERY_NEGATIVE),
        (settings.very_positive_topic, scores.codes == VERY_POSITIVE),
    ):
        if len(own := np.flatnonzero(wanted[rows])):
            yield Records(topic, values[own], keys[own])


def _unscored(settings: Settings, outcome: Outcome) -> Iterator[OutgoingRecord]:
    rows = np.flatnonzero(outcome.scores.codes == UNSCORED).tolist()
    reviews = [outcome.reviews[row] for row in rows]
    for row, review, key in zip(rows, reviews, _keys(reviews), strict=True):
        source = Source(settings.reviews_topic, *outcome.places[row].tolist())
        unscored = Unscored(review, outcome.scores.reasons[row], source, group=settings.group)
        yield OutgoingRecord(settings.unscored_topic, _encode(unscored), key)


def _keys(reviews: list[Review]) -> list[bytes | None]:
    return [None if review.brand is None else review.brand.encode() for review in reviews]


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
