"""The newest messages of a topic, however many have come since the last look."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from operator import attrgetter

from aiokafka import ConsumerRecord

from stream_app.kafka.cluster import Cluster
from stream_app.kafka.range_reader import RangeReader

MOST_BYTES = 1_000_000  # of a partition, in one look
PATIENCE = 20  # seconds


class Tail:
    """A look reads back from each partition's end, `first` messages at once and up to `most`."""

    def __init__(
        self,
        cluster: Cluster,
        topic: str,
        keep: Callable[[list[ConsumerRecord]], None],
        *,
        first: int,
        most: int,
        every: float,
    ) -> None:
        self._cluster, self._topic, self._keep = cluster, topic, keep
        self._first, self._most, self._every = first, most, every
        self._reader: RangeReader | None = None
        self._stack = contextlib.AsyncExitStack()
        self._lock = asyncio.Lock()
        self._due = 0.0
        self.ends: dict[int, int] = {}
        self.skipped = False  # in the last look

    async def refresh(self) -> None:
        """Hands the new messages to `keep`, oldest first. Any number of viewers share one look."""
        async with asyncio.timeout(PATIENCE), self._lock:
            if time.monotonic() < self._due:
                return
            self._reader = self._reader or await self._stack.enter_async_context(
                RangeReader(self._cluster, self._topic)
            )
            found: list[ConsumerRecord] = []
            self.skipped = False
            try:
                for partition, end in (await self._reader.ends()).items():
                    found += await self._read_back(self._reader, partition, end)
                    self.ends[partition] = end
            finally:
                self._keep(sorted(found, key=attrgetter("timestamp", "offset")))
            # Nobody can read a flood, and the worker has the least time to spare in one.
            self._due = time.monotonic() + self._every * (5 if self.skipped else 1)

    async def close(self) -> None:
        await self._stack.aclose()

    async def _read_back(
        self, reader: RangeReader, partition: int, stop: int
    ) -> list[ConsumerRecord]:
        known = self.ends.get(partition)
        floor = max(known or 0, stop - self._most)
        found: list[ConsumerRecord] = []
        count, size = self._first, 0
        while stop > floor and size < MOST_BYTES:
            start = max(floor, stop - count)
            async for messages in reader.read(partition, start, stop):
                found += messages
                size += sum(message.serialized_value_size for message in messages)
            stop, count = start, 2 * count
        self.skipped |= known is not None and stop > known
        return found
