"""Where Faust's own Kafka client is made to behave otherwise."""

import logging
import time
from collections.abc import Mapping
from typing import Any

from aiokafka.errors import KafkaError
from aiokafka.structs import TopicPartition
from faust.assignor import PartitionAssignor
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

log = logging.getLogger(__name__)


class Assignor(PartitionAssignor):
    app: Any  # a FervorApp

    def assign(self, cluster: Any, member_metadata: Any) -> Any:
        self.app.cluster.wait_for_followers(len(member_metadata))
        return super().assign(cluster, member_metadata)


class Consumer(driver.Consumer):
    logger = logging.getLogger("faust")

    def _new_consumer_thread(self) -> "ConsumerThread":
        return ConsumerThread(self, loop=self.loop, beacon=self.beacon)


class ConsumerThread(driver.AIOKafkaConsumerThread):
    logger = logging.getLogger("faust")

    def _create_worker_consumer(self, transport: Any) -> Any:
        consumer = super()._create_worker_consumer(transport)
        # The embedded broker sits out Faust's 1.5 s, and so many tallies at once hold up scoring.
        consumer._fetch_max_wait_ms = 1000
        # While a fetch is out, aiokafka would wake five times a second with nothing to do.
        consumer._consumer_timeout = 1.5
        return consumer

    async def _commit(self, offsets: Mapping[TP, int]) -> bool:
        """Faust would end the worker over a failed commit, though the next one makes up for it."""
        own = {tp: offset for tp, offset in offsets.items() if tp in self.assignment()}
        self.tp_last_committed_at.update(dict.fromkeys(own, time.monotonic()))
        try:
            await self._ensure_consumer().commit({TopicPartition(*tp): n for tp, n in own.items()})
        except KafkaError as error:
            log.warning("Brand monitoring could not commit: %r", error)
            return False
        return True
