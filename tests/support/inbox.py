"""Made-up alerts and spikes, and an inbox to put them in."""

import json
import time

import msgspec

from fervor.explanation import Features
from fervor.review import Review
from stream_app.inbox import marking, storing, views
from stream_app.inbox.database import Database
from stream_app.messages.shapes import Alert, Recurring, Source, Spike, alert_id

REVIEW = set(Review.__struct_fields__)


def alert(id, text="Awful.", label="very_negative", probability=0.9, **fields):
    """`fields` are the review's or the alert's."""
    own = {"brand": "Acme"} | {name: fields.pop(name) for name in REVIEW & set(fields)}
    review, source = Review(text, str(id), **own), Source("reviews", 0, 0, 1_700_000_000_000)
    rest = review, [], Features(*[0] * 12), "v1", source
    return Alert(alert_id(review, label, source), label, probability, *rest, **fields)


def spike(id, brand="Acme", label="very_negative", examples=(), **fields):
    times = "2025-03-01T10:00:00+00:00", "2025-03-02T10:00:00+00:00"
    rest = *times, [Recurring("login code", 3)], 0.0, list(examples)
    return Spike(str(id), brand, label, 10, 9, 0.9, 0.1, *rest, **fields)


class Store(Database):
    """With a short way to say what tests often do."""

    def add(self, *items, raised=None):
        raised = float(raised or time.time())
        self.write(
            storing.add, [storing.Arrival.of(i, msgspec.json.encode(i), raised) for i in items]
        )

    def write(self, work, *arguments):
        with self.writing() as connection:
            return work(connection, *arguments)

    def read(self, work, *arguments):
        with self.reading() as connection:
            return work(connection, *arguments)

    def mark(self, *items, action="handled", author="Ana", **more):
        change = marking.Change([item.alert_id for item in items], action, author, **more)
        return self.write(marking.apply, change)

    def items(self, most=views.PAGE, **filters):
        """Of every page."""
        found, after = [], []
        while after is not None:
            page = self.read(views.page, views.View(**filters), after, most)
            found, after = found + page.items, page.next
        return found

    def ids(self, **filters):
        """The review's id for an alert, and its own for a spike."""
        messages = (json.loads(bytes(item.message)) for item in self.items(**filters))
        return [m["review"]["id"] if "review" in m else m["alert_id"] for m in messages]
