"""The latest alerts and spikes. Only those that a viewer gets are decoded."""

import heapq
import itertools
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import msgspec
from aiokafka import ConsumerRecord

from stream_app.messages.shapes import Alert, Spike, shortened

KEPT, LONGEST_TEXT, LONG_MESSAGE = 2000, 3000, 8000


class Entry(NamedTuple):
    timestamp: int
    brand: str  # in lower case
    value: bytes
    kind: type


class Recent:
    """Of one topic."""

    def __init__(self, kind: type[Alert] | type[Spike]) -> None:
        self._kind = kind
        self._entries: deque[Entry] = deque(maxlen=KEPT)

    def keep(self, messages: list[ConsumerRecord]) -> None:
        for message in messages[-KEPT:]:
            value, brand = message.value or b"", (message.key or b"").decode(errors="replace")
            if self._kind is Alert and len(value) > LONG_MESSAGE:
                value = _shortened(value)
            self._entries.append(Entry(message.timestamp, brand.casefold(), value, self._kind))

    def about(self, search: str) -> Iterator[Entry]:
        """Newest first."""
        search = search.casefold()
        return (entry for entry in reversed(self._entries) if search in entry.brand)


def latest(topics: list[Recent], search: str, most: int) -> list[Alert | Spike]:
    """Newest first, of the brands that have `search` in their name. A repeat shows once."""
    each = [topic.about(search) for topic in topics]
    merged = heapq.merge(*each, key=attrgetter("timestamp"), reverse=True)
    decoded = (_decode(entry.value, entry.kind) for entry in itertools.islice(merged, most))
    return list({item.alert_id: item for item in decoded if item}.values())


def _decode(value: bytes, kind: type) -> Alert | Spike | None:
    try:
        return msgspec.json.decode(value, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None  # some other program wrote it


def _shortened(value: bytes) -> bytes:
    if not isinstance(alert := _decode(value, Alert), Alert):
        return b""
    alert.truncated |= len(alert.review.text) > LONGEST_TEXT
    alert.review = shortened(alert.review, LONGEST_TEXT, LONGEST_TEXT)
    return msgspec.json.encode(alert)
