"""Cutting a letter to fit the broker's size limit."""

import logging
from typing import Any

import msgspec

from stream_app.kafka.topics import tallies_topic
from stream_app.messages import DEAD_LETTER_HEADERS, Alert, Unscored
from stream_app.scoring.letters import Letter
from stream_app.settings import Settings

log = logging.getLogger(__name__)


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
    return msgspec.structs.replace(letter, value=msgspec.json.encode(message))


def _half(sequence: Any) -> Any:
    return sequence[: len(sequence) // 2]
