"""Alerts and spikes as they lie on their topics."""

import msgspec

from fervor.explanation import Features, Phrase
from fervor.review import Review
from stream_app.messages.shapes import Alert, Recurring, Source, Spike
from stream_app.notify.notice import read_notices


def alert(
    id, text="Awful.", brand="Acme", label="very_negative", probability=0.9, tags=None, **fields
):
    review, evidence = Review(text, brand=brand, **fields), [Phrase(text, 0, len(text), 1.0)]
    rest = Features(*[0] * 12), "v1", Source("reviews", 0, 0, 0)
    made = Alert(str(id), label, probability, review, evidence, *rest, **tags or {})
    return as_notice(made)


def spike(id, text="Awful.", brand="Acme", **fields):
    time = "2025-03-01T10:00:00+00:00"
    rest = time, time, [Recurring(text, 3)], 0.5, [Review(text)]
    made = Spike(str(id), brand, "very_negative", 10, 9, 0.9, 0.1, *rest, **fields)
    return as_notice(made)


def as_notice(message):
    return read_notices([(msgspec.json.encode(message), 0)])[0]
