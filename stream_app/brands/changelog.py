"""The monitors' pages, in a Faust Table and its changelog topic."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from typing import Any

import faust
import msgspec

from stream_app.brands.state import PAGES, Page, decode_page
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import brand_state_topic
from stream_app.kafka.writer import Writer

log = logging.getLogger(__name__)


def page_key(partition: int, number: int) -> bytes:
    return b"page/%d/%d" % (partition, number)


class Changelog:
    """`on_recovering` is called for each message that Faust reads into the Table."""

    def __init__(self, app: faust.App, cluster: Cluster, on_recovering: Callable[[], None]) -> None:
        async def on_event(event: Any) -> None:
            on_recovering()

        topic = brand_state_topic(cluster.settings)
        self._writer = Writer(cluster, topic, {"compression.type": "zstd"})
        self._writing: set[asyncio.Task[None]] = set()
        self.table = app.Table(
            "brands",
            key_type=bytes,
            value_type=bytes,
            changelog_topic=app.topic(topic),
            recovery_buffer_size=PAGES,
            on_changelog_event=on_event,
        ).data

    def load(self, partition: int) -> list[Page] | None:
        """None until all of the partition's pages have been saved once."""
        values = [self.table.get(page_key(partition, n), b"") for n in range(PAGES)]
        return list(map(decode_page, values)) if all(values) else None

    def save(self, partition: int, pages: Iterable[tuple[int, Page]]) -> None:
        """Nothing waits for it: a page that is lost leaves an older one, and the tallies since."""
        values = {page_key(partition, n): msgspec.msgpack.encode(page) for n, page in pages}
        self.table.update(values)
        self._writing.add(task := asyncio.create_task(self._write(partition, values)))
        task.add_done_callback(self._writing.discard)

    async def _write(self, partition: int, values: dict[bytes, bytes]) -> None:
        delivery = self._writer.begin()
        for key, value in values.items():
            delivery.send(value, key, partition)
        if errors := await delivery.wait_async():
            log.warning("Cannot save the brands' state (%s). The tallies have it.", errors[0].str())
