"""A tally has no text, so a spike's reviews are read again from the review topic."""

import asyncio
import logging
from collections.abc import Set

from aiokafka.errors import KafkaError

from fervor.review import Review
from stream_app.brands.spike import Place
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.range_reader import RangeReader
from stream_app.messages.decode import Decoder, TryAgainLater

NEAR = 1000  # messages that are quicker to read past than to ask for again
PATIENCE = 20  # seconds
log = logging.getLogger(__name__)


async def look_up(cluster: Cluster, places: Set[Place]) -> dict[Place, Review]:
    """Those that can be had. A spike with fewer examples is better than none."""
    decoder, found = Decoder(cluster.settings), {}
    try:
        async with (
            asyncio.timeout(PATIENCE),
            RangeReader(cluster, cluster.settings.reviews_topic) as reader,
        ):
            for span in _spans(places):
                async for messages in reader.read(*span):
                    for message in messages:
                        if (place := (message.partition, message.offset)) in places:
                            for review in decoder.decode([message.value]).reviews:
                                found[place] = review
    except (KafkaError, TimeoutError, TryAgainLater) as error:
        log.warning("Cannot read back all of a spike's reviews: %r", error)
    return found


def _spans(places: Set[Place]) -> list[list[int]]:
    """Each is a partition, a first offset, and the offset after the last."""
    spans: list[list[int]] = []
    for partition, offset in sorted(places):
        if spans and spans[-1][0] == partition and offset - spans[-1][2] < NEAR:
            spans[-1][2] = offset + 1
        else:
            spans.append([partition, offset, offset + 1])
    return spans
