"""An alert or a spike on its way to a destination, and the request that carries it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec

from fervor.review import full_text
from stream_app.messages.shapes import Source

SPIKE, URGENT = "spike", "urgent"


class _Branded(msgspec.Struct, gc=False):
    brand: str | None = None


class Notice(msgspec.Struct, gc=False):
    """All that routing needs of a message, as most of a flood is only counted or passed on."""

    alert_id: str
    label: str
    probability: float = 1.0
    spike_brand: str | None = msgspec.field(name="brand", default=None)
    review: _Branded | None = None
    source: Source | None = None
    group: str | None = None
    language: str | None = None
    themes: tuple[str, ...] = ()
    urgent: tuple[str, ...] = ()
    value: bytes = b""  # the message, as it is on its topic
    timestamp: int = 0  # the message's, in epoch milliseconds

    @property
    def brand(self) -> str | None:
        return self.review.brand if self.review else self.spike_brand

    @property
    def kind(self) -> str:
        """What a person is told that it is."""
        return SPIKE if self.review is None else URGENT if self.urgent else self.label

    def text(self) -> str:
        """Of an alert's review, or of a spike's examples."""
        texts = _decode_texts(self.value)
        reviews = [texts.review] if texts.review else texts.examples
        return "\n".join(full_text(review.title, review.text) for review in reviews)


class _Text(msgspec.Struct):
    text: str = ""
    title: str | None = None


class _Texts(msgspec.Struct):
    review: _Text | None = None
    examples: list[_Text] = []


_decode, _decode_texts = msgspec.json.Decoder(Notice).decode, msgspec.json.Decoder(_Texts).decode


def read_notices(messages: Iterable[tuple[bytes | None, int]]) -> list[Notice]:
    """From values and timestamps, less what some other program has put on the topic."""
    notices = []
    for value, timestamp in messages:
        try:
            notice = _decode(value := value or b"")
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            continue
        notice.value, notice.timestamp = value, timestamp
        notices.append(notice)
    return notices


@dataclass
class Post:
    """`parts` carry the same notices one by one, should the receiver refuse them together."""

    body: bytes
    notices: int
    event: str = ""  # these two are for a webhook's headers
    key: str = ""
    parts: Any = ()  # an iterable of posts, made only if needed
    refused_at: float | None = None  # for the first time, in epoch seconds
