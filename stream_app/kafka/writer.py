"""Producing and waiting for the broker's confirmation, in a thread or on the event loop."""

import asyncio
from collections.abc import Callable
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Producer

from stream_app.kafka.cluster import TIMEOUT, Cluster

OPTIONS = {
    "enable.idempotence": True,
    # A request that gets no answer is sent again after the first, and given up after the second.
    "socket.timeout.ms": 1000 * TIMEOUT,
    "message.timeout.ms": 1000 * TIMEOUT * 5 // 2,
    "request.timeout.ms": 1000 * TIMEOUT // 2,
}


class Writer:
    """To one topic. It makes its client on first use, and anew after a fatal error."""

    def __init__(self, cluster: Cluster, topic: str, options: dict[str, Any] | None = None) -> None:
        self._cluster, self._topic, self._options = cluster, topic, OPTIONS | (options or {})
        self._producer: Producer | None = None

    def begin(self) -> "Delivery":
        if self._producer is None:
            self._producer = self._cluster.producer(self._options)
        return Delivery(self._producer, self._topic, self._discard)

    def _discard(self, producer: Producer) -> None:
        if producer is self._producer:
            self._producer = None


class Delivery:
    """Messages that are waited for together. Each wait gives the errors of those not confirmed."""

    def __init__(
        self, producer: Producer, topic: str, on_fatal: Callable[[Producer], None]
    ) -> None:
        self._producer, self._topic, self._on_fatal = producer, topic, on_fatal
        self._errors: list[KafkaError] = []
        self._waiting = 0

    def send(
        self, value: bytes | None, key: bytes | None = None, partition: int = -1, **more: Any
    ) -> None:
        try:
            self._producer.produce(self._topic, value, key, partition, self._on_report, **more)
            self._waiting += 1
        except BufferError:
            self._errors.append(KafkaError(KafkaError._QUEUE_FULL, "Too many messages are waiting"))
        except KafkaException as exception:
            self._on_error(exception.args[0])

    def wait(self) -> list[KafkaError]:
        while self._is_waiting(0.5):  # in steps, so that Ctrl-C is heard
            pass
        return self._errors

    async def wait_async(self) -> list[KafkaError]:
        while self._is_waiting(0):
            await asyncio.sleep(0.005)
        return self._errors

    def _is_waiting(self, seconds: float) -> bool:
        try:
            queued = self._producer.flush(seconds)
        except (KafkaException, SystemError):  # a fatal error, and a callback that it broke
            queued = 0
        if self._waiting and not queued:
            self._on_error(KafkaError(KafkaError._FATAL))
        return bool(self._waiting and queued)

    def _on_report(self, error: KafkaError | None, message: object) -> None:
        if error:
            self._on_error(error)
        self._waiting -= 1

    def _on_error(self, error: KafkaError) -> None:
        self._errors.append(error)
        if error.fatal() or error.code() == KafkaError._FATAL:
            self._on_fatal(self._producer)
