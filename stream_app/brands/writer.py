"""Producing from the event loop. Faust's producer would repeat a message when it tries again."""

import asyncio
from typing import Any

from confluent_kafka import KafkaError, KafkaException

from stream_app.kafka.cluster import TIMEOUT, Cluster

OPTIONS = {
    "enable.idempotence": True,
    # A request that gets no answer is sent again after the first, and given up after the second.
    "socket.timeout.ms": 1000 * TIMEOUT,
    "message.timeout.ms": 1000 * TIMEOUT * 5 // 2,
    "request.timeout.ms": 1000 * TIMEOUT // 2,
}
Failure = KafkaError | None


class Writer:
    def __init__(self, cluster: Cluster, options: dict[str, Any] | None = None) -> None:
        self._cluster, self._options = cluster, OPTIONS | (options or {})
        self._producer = cluster.producer(self._options)

    async def write(
        self, topic: str, key: bytes | None, value: bytes, partition: int = -1
    ) -> Failure:
        """Returns once the broker has confirmed the message, or with the reason why it has not."""
        producer, answers = self._producer, list[Failure]()
        try:
            producer.produce(topic, value, key, partition, lambda error, _: answers.append(error))
            while not answers:
                await asyncio.sleep(0.02)
                producer.poll(0)
        except KafkaException as exception:
            answers.append(error := exception.args[0])
            if producer is self._producer and (error.fatal() or error.code() == KafkaError._FATAL):
                self._producer = self._cluster.producer(self._options)
        return answers[0]
