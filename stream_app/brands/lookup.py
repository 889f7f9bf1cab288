"""A tally has no text, so a spike's reviews are read again from the review topic."""

import asyncio
import logging
from collections.abc import Set

from fervor.review import Review
from stream_app.brands.spike import Place
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.range_reader import RangeReader, Record
from stream_app.messages.decode import Decoder
from stream_app.messages.parse import TryAgainLater

NEAR = 1000  # messages that are quicker to read past than to ask for again
TIMEOUT = 20  # seconds
log = logging.getLogger(__name__)


async def look_up(cluster: Cluster, decoder: Decoder, places: Set[Place]) -> dict[Place, Review]:
    """Those that can be had. A spike with fewer examples is better than none."""
    found: dict[Place, Review] = {}
    try:
        async with (
            asyncio.timeout(TIMEOUT),
            RangeReader(cluster, cluster.settings.reviews_topic) as reader,
        ):
            for partition, offsets in _spans(places):
                start, stop = offsets[0], offsets[-1] + 1
                async for messages in reader.read(partition, start, stop, set(offsets)):
                    found |= await asyncio.to_thread(_decode, decoder, messages)
    except (TimeoutError, TryAgainLater) as error:
        log.warning("Cannot read back all of a spike's reviews: %r", error)
    return found


def _decode(decoder: Decoder, messages: list[Record]) -> dict[Place, Review]:
    """It may wait for a schema registry."""
    return {
        (message.partition, message.offset): review
        for message in messages
        for review in decoder.decode([message.value], [message.timestamp]).reviews
    }


def _spans(places: Set[Place]) -> list[tuple[int, list[int]]]:
    """Each is a partition, and offsets in it that are read in one go."""
    spans: list[tuple[int, list[int]]] = []
    for partition, offset in sorted(places):
        if not spans or spans[-1][0] != partition or offset - spans[-1][1][-1] > NEAR:
            spans.append((partition, []))
        spans[-1][1].append(offset)
    return spans
