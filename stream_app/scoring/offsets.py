"""How far the worker is in each of its partitions, and what expired before it got there."""

import logging
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from stream_app.scoring import metrics

log = logging.getLogger(__name__)


class Offsets:
    """Each offset is the next to read. A negative one means that the group has none."""

    def __init__(self) -> None:
        self.committed: dict[int, int] = {}
        self.done: dict[int, int] = {}  # and not yet committed
        self._read: Counter[int] = Counter()

    def add(self, partitions: NDArray[np.int64], offsets: NDArray[np.int64]) -> None:
        """The places of messages that are done, in the order of their arrival."""
        counts = np.bincount(partitions)
        last = np.zeros_like(counts)
        np.maximum.at(last, partitions, offsets)
        for partition in np.flatnonzero(counts).tolist():
            self.done[partition] = int(last[partition]) + 1
            self._read[partition] += int(counts[partition])

    def skip_to(self, partition: int, offset: int) -> None:
        """Past offsets that hold no message to read."""
        if offset > self.done.get(partition, self.committed.get(partition, -1)):
            self.done[partition] = offset

    def take(self, log_start: Callable[[int], int]) -> dict[int, int]:
        """What to commit. `log_start` gives the first offset that Kafka still has."""
        done, read = self.done, self._read
        self.done, self._read = {}, Counter()
        for partition, offset in done.items():
            before = self.committed.get(partition, -1)
            # A gap beyond the log's start is only compaction, or a transaction.
            expired = min(offset - before - read[partition], log_start(partition) - before)
            if before >= 0 and expired > 0:
                metrics.EXPIRED.inc(expired)
                log.error(
                    "Kafka deleted %d messages of partition %d, from offset %d, before they were "
                    "read. Raise the review topic's retention.",
                    *(expired, partition, before),
                )
        self.committed |= done
        return done
