"""Publishing a request's reviews, from the event loop."""

from collections.abc import Sequence

from fervor.errors import FervorError
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.writer import Writer

PATIENCE = 10  # seconds for Kafka to confirm
OPTIONS = {
    "message.timeout.ms": PATIENCE * 1000,
    "queue.buffering.max.kbytes": 32_000,
    "sticky.partitioning.linger.ms": 0,  # so that all workers share a large request
}


class Publisher:
    def __init__(self, cluster: Cluster) -> None:
        self._writer = Writer(cluster, cluster.settings.reviews_topic, OPTIONS)

    async def publish(self, values: Sequence[bytes]) -> None:
        """Returns once Kafka has confirmed them all, or else raises FervorError."""
        delivery = self._writer.begin()
        for value in values:
            delivery.send(value)
        if errors := await delivery.wait_async():
            raise FervorError(
                f"Kafka did not confirm all of the reviews ({errors[0].str()}). Send them again: "
                "one that has an id raises no second alert."
            )
