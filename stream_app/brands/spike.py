"""A rise and the reviews behind it, as a message for the spikes topic."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime

import msgspec

from fervor.review import Review, brand_key, full_text
from stream_app.brands.copies import near_copies
from stream_app.brands.monitor import Rise
from stream_app.brands.phrases import standing_out
from stream_app.brands.signals import counts_for, label_of, theme_of
from stream_app.brands.tally import Rows
from stream_app.brands.themes import themes_that_rose
from stream_app.brands.words import tidy
from stream_app.messages.shapes import Recurring, Spike

Place = tuple[int, int]  # a review's partition and offset
MOST_READ, EARLIER_READ, EXAMPLES, EXAMPLE_LENGTH = 40, 60, 3, 1000


def wanted(rise: Rise) -> tuple[list[Place], list[Place]]:
    """The reviews to read back: the run's extreme ones, and earlier ones to hold them against."""
    extreme = rise.run[counts_for(rise.signal, rise.run)]
    return _places(extreme[-MOST_READ:]), _places(rise.before[-EARLIER_READ:])


def spike_id(rise: Rise) -> str:
    last, subject = rise.run[-1], theme_of(rise.signal) or label_of(rise.signal)
    identity = brand_key(rise.brand), subject, int(last["key"]), float(last["time"])
    return hashlib.sha256(msgspec.msgpack.encode(identity)).hexdigest()[:32]


def describe(rise: Rise, found: Mapping[Place, Review], group: str | None = None) -> Spike:
    """`found` lacks the reviews that Kafka no longer has."""
    extreme, earlier = ([found[p] for p in places if p in found] for places in wanted(rise))
    pairs = near_copies([review.text for review in extreme])
    # A pasted text counts once, or its words would drown what the others say.
    pasted = {later for _, later in pairs}
    originals = [review for number, review in enumerate(extreme) if number not in pasted]
    phrases = standing_out([*map(_text, originals)], [*map(_text, earlier)], rise.brand)
    distinct = {tidy(_text(review)): review for review in originals}
    typical = sorted(distinct, key=lambda text: -sum(n for p, n in phrases if p in text))[:EXAMPLES]
    return Spike(
        alert_id=spike_id(rise),
        brand=_usual_spelling(rise.brand, earlier) or None,
        label=label_of(rise.signal),
        reviews=rise.reviews,
        extreme=rise.extreme,
        share=round(rise.extreme / rise.reviews, 4),
        usual_share=round(rise.usual, 4),
        started=_iso(rise.began),
        detected=_iso(rise.run["time"][-1]),
        phrases=[Recurring(*phrase) for phrase in phrases],
        near_copy_share=round(len(set().union(*pairs)) / max(len(extreme), 1), 4),
        examples=[_shortened(distinct[text]) for text in typical],
        group=group,
        themes=themes_that_rose(rise),
        theme=theme_of(rise.signal),
    )


def _usual_spelling(brand: str, reviews: list[Review]) -> str:
    spellings = Counter(r.brand or "" for r in reviews if brand_key(r.brand) == brand_key(brand))
    return max(spellings, key=spellings.__getitem__, default=brand).strip()


def _shortened(review: Review) -> Review:
    title = review.title and _cut(review.title)
    return msgspec.structs.replace(review, text=_cut(review.text), title=title)


def _cut(text: str) -> str:
    if len(text) <= EXAMPLE_LENGTH:
        return text
    return (text[:EXAMPLE_LENGTH].rpartition(" ")[0] or text[: EXAMPLE_LENGTH - 1]) + "…"


def _places(rows: Rows) -> list[Place]:
    return list(zip(rows["partition"].tolist(), rows["offset"].tolist(), strict=True))


def _text(review: Review) -> str:
    return full_text(review.title, review.text)


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
