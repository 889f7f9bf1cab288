"""Records on their way to Kafka. Alerts are so many that they stay in columns all the way."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import msgspec

from stream_app.messages.columns import Column, Positions, joined

Headers = list[tuple[str, Any]]
BY_KEY = -1  # in place of a partition


class OutgoingRecord(msgspec.Struct, gc=False):
    topic: str
    value: bytes
    key: bytes | None = None
    partition: int = BY_KEY
    headers: Headers | None = None


@dataclass
class Records:
    """Some records for one topic, with a column for each of their parts."""

    topic: str
    values: Column
    keys: Column
    partition: int = BY_KEY
    headers: list[Headers | None] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[OutgoingRecord]:
        parts = self.values.values(), self.keys.values(), repeat(self.partition)
        return map(OutgoingRecord, repeat(self.topic), *parts, self.headers or repeat(None))

    def __getitem__(self, rows: Positions) -> "Records":
        headers = self.headers and [self.headers[row] for row in rows.data]
        return Records(self.topic, self.values[rows], self.keys[rows], self.partition, headers)


def grouped(records: Iterable[OutgoingRecord]) -> list[Records]:
    groups = defaultdict(list)
    for record in records:
        groups[record.topic, record.partition].append(record)
    return [
        Records(
            topic,
            joined([record.value for record in own]),
            joined([record.key for record in own]),
            partition,
            [record.headers for record in own],
        )
        for (topic, partition), own in groups.items()
    ]
