"""Publishing a request's reviews, from the event loop."""

import asyncio
from collections.abc import Sequence

from confluent_kafka import KafkaError, KafkaException, Producer

from fervor.errors import FervorError
from stream_app.kafka.cluster import Cluster

PATIENCE = 10  # seconds for Kafka to confirm
OPTIONS = {
    "enable.idempotence": True,
    "message.timeout.ms": PATIENCE * 1000,
    "queue.buffering.max.kbytes": 32_000,
    "sticky.partitioning.linger.ms": 0,  # so that all workers share a large request
}


class Publisher:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._producer: Producer | None = None  # most workers never need one

    async def publish(self, values: Sequence[bytes]) -> None:
        """Returns once Kafka has confirmed them all, or else raises FervorError."""
        if self._producer is None:
            self._producer = self._cluster.producer(OPTIONS)
        producer, topic = self._producer, self._cluster.settings.reviews_topic
        reports: list[KafkaError | None] = []
        try:
            for value in values:
                producer.produce(topic, value, on_delivery=lambda error, _: reports.append(error))
            while len(reports) < len(values):
                await asyncio.sleep(0.005)
                producer.poll(0)
            cause = next((error.str() for error in reports if error), None)
        except BufferError:
            producer.poll(0)
            cause = "Too many reviews are waiting for it"
        except KafkaException as error:
            self._producer, cause = None, error.args[0].str()  # it may have failed for good
        if cause:
            raise FervorError(
                f"Kafka did not confirm all of the reviews ({cause}). Send them again: one that "
                "has an id raises no second alert."
            )
