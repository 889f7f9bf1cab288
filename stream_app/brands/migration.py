"""Opens what format 1 stored, where each spelling of a brand had a history and a place of its own.

A brand's spellings may lie in any partitions, so all are read. Nothing of format 1 is overwritten,
and any number of workers may do this at once: they come to the same pages.
"""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Mapping

import msgspec
import numpy as np

from fervor.review import brand_key
from stream_app.brands import tally
from stream_app.brands.monitor import Monitor, Rise
from stream_app.brands.state import (
    OF_ENDS,
    PAGES,
    STATE,
    Brand,
    Page,
    decode_page,
    pages_of,
    unpack,
)
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.range_reader import RangeReader
from stream_app.kafka.topics import brand_state_topic, tallies_topic

_OF_BRAND = "heard", "partitions", "first", "latest"
_OF_HISTORY = "seen", "weight"
_OF_END = "extreme", "usual", "ratio", "run", "run_extreme", "began"
FORMAT_1_STATE = np.dtype(
    [(name, "<f8") for name in _OF_BRAND + _OF_HISTORY]
    + [(name, "<f8", (2,)) for name in (*_OF_END, "in_episode")]
)


class Migration:
    """It is given the changelog's values, and then each partition's tallies from `next_offsets`."""

    def __init__(self, stored: Mapping[bytes, bytes], partitions: int) -> None:
        self.stored = stored
        self.next_offsets = [int(stored.get(b"%d/resume" % n, 0)) for n in range(partitions)]
        self._monitors = [Monitor(key=str) for _ in range(partitions)]
        self._rises: list[Rise] = []
        for partition, number in itertools.product(range(partitions), range(PAGES)):
            if value := stored.get(b"%d/%d" % (partition, number)):
                page = decode_page(value)
                page.brands = {name: _widened(brand) for name, brand in page.brands.items()}
                self._monitors[partition].load(number, page)

    def add(self, partition: int, offset: int, value: bytes | None) -> bool:
        """False for the first tally of a later format, which is left for the new monitor."""
        with contextlib.suppress(msgspec.DecodeError):
            if (counted := tally.decode(value or b"")).format > 1:
                return False
            self._rises += self._monitors[partition].add(counted)
        self.next_offsets[partition] = offset + 1
        return True

    def result(self, partition: int) -> tuple[list[Page], list[Rise]]:
        """The partition's new pages, and its spikes that were not yet sent."""
        spellings: dict[str, list[Brand]] = defaultdict(list)
        for old in self._monitors:
            for name in itertools.compress(old.brands, self._belong(list(old.brands), partition)):
                spellings[brand_key(name)].append(old.brands[name])

        marks = self._marks()
        pages = [Page(tally.FORMAT, {}, marks) for _ in range(PAGES)]
        for (key, brands), number in zip(spellings.items(), pages_of(spellings), strict=True):
            brands.sort(key=_length, reverse=True)
            pages[number].brands[key] = _with_all_histories(brands)
        monitor = Monitor.of(pages)

        names = [rise.brand for rise in self._rises]
        rises = list(itertools.compress(self._rises, self._belong(names, partition)))
        for key, (_, *others) in spellings.items():
            for _, window in others:
                rises += monitor.add_window(key, np.frombuffer(window, tally.ROW))
        return monitor.save(self.next_offsets[partition]), rises

    def _belong(self, names: list[str], partition: int) -> list[bool]:
        return list(tally.brand_hashes(map(brand_key, names)) % len(self._monitors) == partition)

    def _marks(self) -> list[tuple[int, int]]:
        """The furthest that any page has counted, as the brands change pages."""
        each_page = (marks for monitor in self._monitors for marks in monitor.marks.tolist())
        each_source = itertools.zip_longest(*each_page, fillvalue=[-1, -1])
        return [max(marks, key=lambda mark: mark[::-1]) for marks in each_source]


async def read(cluster: Cluster, progressed: Callable[[], None]) -> Migration:
    """Raises TimeoutError while Kafka does not give it all."""
    stored: dict[bytes, bytes] = {}
    async with RangeReader(cluster, brand_state_topic(cluster.settings)) as reader:
        for partition, end in (await reader.ends()).items():
            async for messages in reader.read(partition, 0, end):
                stored |= {m.key: m.value for m in messages if m.key and m.value}
                progressed()
    async with RangeReader(cluster, tallies_topic(cluster.settings)) as reader:
        ends = await reader.ends()
        migration = Migration(stored, cluster.partitions(tallies_topic(cluster.settings)))
        for partition, start in enumerate(migration.next_offsets):
            async for messages in reader.read(partition, start, ends[partition]):
                if not all(migration.add(partition, m.offset, m.value) for m in messages):
                    break
                progressed()
    return migration


def _widened(brand: Brand) -> Brand:
    old, new = np.frombuffer(brand[0], FORMAT_1_STATE)[0], np.zeros(1, STATE)
    for name in _OF_BRAND:
        new[name] = old[name]
    for name in _OF_HISTORY:
        new[name][0, OF_ENDS] = old[name]
    for name in _OF_END:
        new[name][0, :2] = old[name]
    new["in_episode"] = old["in_episode"] @ [1, 2]
    return new.tobytes(), tally.widened(brand[1])


def _length(brand: Brand) -> tuple[float, int]:
    return np.frombuffer(brand[0], STATE)["seen"][0, OF_ENDS], len(brand[1])


def _with_all_histories(brands: list[Brand]) -> Brand:
    """The first one's runs and window, with what all have counted before their windows."""
    states = unpack(brands).states
    first = states["first"][states["seen"][:, OF_ENDS] > 0]
    states["first"][0] = first.min() if len(first) else 0
    states["heard"][0] = states["heard"].max()
    for name in "seen", "weight", "extreme":
        states[name][0] = states[name].sum(axis=0)
    return states[:1].tobytes(), brands[0][1]
