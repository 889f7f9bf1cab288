"""The soak run's messages, and the account of what came of each."""

import json
import random
from typing import Any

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
BROKEN_SHARE = 0.001


class Audit:
    """Knows, from the library alone, on which topic each message must end."""

    def __init__(self, settings: Settings, reviews: int, chance: random.Random) -> None:
        self._chance = chance
        self.topics = [  # by label code, and the dead letters last
            settings.very_negative_topic,
            settings.very_positive_topic,
            None,
            settings.unscored_topic,
            settings.dead_letter_topic,
        ]
        self._codes = Classifier.load(settings.model).score(TEXTS).codes.tolist()
        self._due: list[str | None] = []
        self._arrivals = np.zeros(reviews, np.int64)
        self._alert_ids = np.zeros(reviews, np.uint64)
        self.wrong = 0  # on another topic than is due, or a repeat with another alert_id

    def write(self) -> bytes:
        number, text = len(self._due), self._chance.randrange(len(TEXTS))
        if self._chance.random() < BROKEN_SHARE:
            self._due.append(self.topics[-1])
            return b"{%d" % number
        self._due.append(self.topics[self._codes[text]])
        review = {"id": number, "brand": f"Brand {number % 199}", "text": TEXTS[text]}
        return json.dumps(review).encode()

    def receive(self, message: Any) -> None:
        if message.topic() == self.topics[-1]:
            number, alert_id = int(message.value()[1:]), 0
        else:
            body = json.loads(message.value())
            number, alert_id = int(body["review"]["id"]), int(body.get("alert_id", "0")[:16], 16)
        changed = self._arrivals[number] and self._alert_ids[number] != alert_id
        self.wrong += bool(changed or message.topic() != self._due[number])
        self._arrivals[number] += 1
        self._alert_ids[number] = alert_id

    def expected(self) -> int:
        return len(self._due) - self._due.count(None)

    def lost(self) -> int:
        return sum(1 for due, n in zip(self._due, self._arrivals, strict=False) if due and not n)

    def repeated(self) -> int:
        return int(np.maximum(self._arrivals - 1, 0).sum())
