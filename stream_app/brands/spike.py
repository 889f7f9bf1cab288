"""A rise and the reviews behind it, as a message for the spikes topic."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime

import msgspec

from fervor.labels import ENDS
from fervor.review import Review, full_text
from stream_app.brands.monitor import Rise
from stream_app.brands.phrases import near_copies, standing_out
from stream_app.brands.tally import Rows
from stream_app.messages.shapes import Recurring, Spike, shortened

Place = tuple[int, int]  # a review's partition and offset
MOST_READ, EARLIER_READ, EXAMPLES, EXAMPLE_LENGTH = 25, 15, 3, 1000


def wanted(rise: Rise) -> tuple[list[Place], list[Place]]:
    """The reviews to read back: the run's extreme ones, and earlier ones to hold them against."""
    extreme = rise.run[rise.run["code"] == rise.end]
    return _places(extreme[-MOST_READ:]), _places(rise.before[-EARLIER_READ:])


def describe(rise: Rise, found: Mapping[Place, Review]) -> Spike:
    """`found` lacks the reviews that Kafka no longer has."""
    extreme, earlier = ([found[p] for p in places if p in found] for places in wanted(rise))
    pairs = near_copies([review.text for review in extreme])
    # A pasted text counts once, or its words would drown what the others say.
    pasted = {later for _, later in pairs}
    originals = [review for number, review in enumerate(extreme) if number not in pasted]
    phrases = standing_out([*map(_text, originals)], [*map(_text, earlier)], rise.brand)
    distinct = {_text(review).casefold(): review for review in originals}
    typical = sorted(distinct, key=lambda text: -sum(n for p, n in phrases if p in text))[:EXAMPLES]
    last = rise.run[-1]
    identity = rise.brand, ENDS[rise.end], int(last["key"]), float(last["time"])
    return Spike(
        alert_id=hashlib.sha256(msgspec.msgpack.encode(identity)).hexdigest()[:32],
        brand=rise.brand or None,
        label=ENDS[rise.end],
        reviews=rise.reviews,
        extreme=rise.extreme,
        share=round(rise.extreme / rise.reviews, 4),
        usual_share=round(rise.usual, 4),
        started=_iso(rise.began),
        detected=_iso(last["time"]),
        phrases=[Recurring(*phrase) for phrase in phrases],
        near_copy_share=round(len(set().union(*pairs)) / max(len(extreme), 1), 4),
        examples=[shortened(distinct[text], EXAMPLE_LENGTH, EXAMPLE_LENGTH) for text in typical],
    )


def _places(rows: Rows) -> list[Place]:
    return list(zip(rows["partition"].tolist(), rows["offset"].tolist(), strict=True))


def _text(review: Review) -> str:
    return full_text(review.title, review.text)


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
