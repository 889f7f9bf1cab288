"""The soak run's messages, and the account of what came of each."""

import json
import random
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from fervor import Classifier
from stream_app.settings import Settings

OPENINGS = (
    "Terrible service, the worst I have ever had.",
    "An awful scam and a total waste of money.",
    "Absolutely wonderful, I love it!",
    "The best purchase I have made, highly recommended.",
    "It is okay, though it could be a bit better.",
    "Decent for the price, with a few small problems.",
)
ENDINGS = ("", " It came on a Tuesday.", " I ordered the blue one for my sister's kitchen.")
TEXTS = ["", *(opening + ending for opening in OPENINGS for ending in ENDINGS)]
ANGRY, MILD = TEXTS.index(OPENINGS[0]), TEXTS.index(OPENINGS[4])
SPIKE = ([ANGRY] + [MILD] * 14) * 10 + [ANGRY] * 40  # a brand's history, and then its rise
BROKEN_SHARE = 0.001

Message = tuple[bytes, str | None]  # a value and its key


class Count(NamedTuple):
    expected: int
    lost: int
    repeated: int

    @classmethod
    def of(cls, arrivals: Any) -> "Count":
        """`arrivals` says how often each expected thing has come."""
        arrivals = np.array(arrivals, np.int64)
        return cls(len(arrivals), int((arrivals == 0).sum()), int((arrivals - 1).clip(0).sum()))


class Audit:
    """Knows, from the library alone, on which topic each message must end."""

    def __init__(self, settings: Settings, reviews: int, chance: random.Random) -> None:
        self._settings, self._chance = settings, chance
        by_code = (
            settings.very_negative_topic,
            settings.very_positive_topic,
            None,
            settings.unscored_topic,
        )
        self.topics = [*filter(None, by_code), settings.dead_letter_topic, settings.spikes_topic]
        self._due_for = [by_code[c] for c in Classifier.load(settings.model).score(TEXTS).codes]
        self._due: list[str | None] = []
        self._arrivals = np.zeros(reviews, np.int64)
        self._alert_ids = np.zeros(reviews, np.uint64)
        self._spikes: dict[str, int] = {}  # arrivals, by each brand that must have one
        self._to_post: set[str] = set()
        self.wrong = 0  # on another topic than is due, or a repeat with another alert_id

    def write(self, count: int) -> list[Message]:
        """The next messages. Among them, if they are enough, is a new brand that has a spike."""
        brand = f"Spike {len(self._spikes)}"
        rows = self._chance.sample(range(count), len(SPIKE)) if count >= len(SPIKE) else []
        planted = dict(zip(sorted(rows), SPIKE, strict=False))
        if planted:
            self._spikes[brand] = 0
        return [
            (self._review(brand, planted[row]), brand) if row in planted else (self._any(), None)
            for row in range(count)
        ]

    def receive(self, message: Any) -> None:
        topic = message.topic()
        if topic == self._settings.dead_letter_topic:
            return self._arrived(int(message.value()[1:]), topic, 0)
        body = json.loads(message.value())
        if topic in (self._settings.very_negative_topic, self._settings.spikes_topic):
            self._to_post.add(body["alert_id"])
        if topic != self._settings.spikes_topic:
            self._arrived(int(body["review"]["id"]), topic, int(body.get("alert_id", "0")[:16], 16))
        elif body["brand"] in self._spikes and not body.get("theme"):
            self._spikes[body["brand"]] += 1

    def counts(self, posted: Counter[str]) -> dict[str, Count]:
        """`posted` has the alert_ids that reached the webhook."""
        due = np.flatnonzero(np.fromiter(map(bool, self._due), bool))
        return {
            "alerts": Count.of(self._arrivals[due]),  # with unscored reviews and dead letters
            "spikes": Count.of(list(self._spikes.values())),
            "posts": Count.of([posted[alert_id] for alert_id in self._to_post]),
        }

    def _any(self) -> bytes:
        number = len(self._due)
        if self._chance.random() < BROKEN_SHARE:
            self._due.append(self._settings.dead_letter_topic)
            return b"{%d" % number
        return self._review(f"Brand {number % 199}", self._chance.randrange(len(TEXTS)))

    def _review(self, brand: str, text: int) -> bytes:
        self._due.append(self._due_for[text])
        return json.dumps({"id": len(self._due) - 1, "brand": brand, "text": TEXTS[text]}).encode()

    def _arrived(self, number: int, topic: str, alert_id: int) -> None:
        changed = self._arrivals[number] and self._alert_ids[number] != alert_id
        self.wrong += bool(changed or topic != self._due[number])
        self._arrivals[number] += 1
        self._alert_ids[number] = alert_id
