"""The compact message from the scoring stage to brand monitoring: a row for each review."""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from fervor.labels import UNSCORED
from fervor.review import Review

# `key` is a hash of the review's id. `reported` is set on the row at which a spike was sent.
ROW = np.dtype(
    [
        ("time", "<f8"),
        ("offset", "<i8"),
        ("key", "<u4"),
        ("partition", "<u2"),
        ("code", "u1"),
        ("reported", "?"),
    ]
)
Rows = NDArray[np.void]

MAX_BYTES = 700_000
EARLIEST = 788_918_400  # 1995: an earlier date is a placeholder
FUTURE = 86_400  # seconds that a wrong time zone can explain


class Tally(msgspec.Struct):
    """The rows are grouped by brand, and in order of time within each. No brand is ""."""

    made: float
    brands: list[str]
    sizes: list[int]
    packed_rows: bytes
    packed_stamps: bytes
    format: int = 1

    @property
    def rows(self) -> Rows:
        return np.frombuffer(self.packed_rows, ROW)

    @property
    def stamps(self) -> NDArray[np.int64]:
        """The timestamp of each review's message."""
        return np.frombuffer(self.packed_stamps, "<i8")


decode = msgspec.msgpack.Decoder(Tally).decode


def brand_hashes(brands: Iterable[str]) -> NDArray[np.int64]:
    """What places a brand in a partition and a page, the same in every release."""
    return np.fromiter(map(zlib.crc32, map(str.encode, brands)), np.int64)


class Tallies:
    """Gathers many batches into one tally for each partition, as a message has a high cost."""

    def __init__(self, partitions: int) -> None:
        self._partitions = partitions
        self._start_over()

    def add(
        self,
        reviews: list[Review],
        places: NDArray[np.int64],
        times: NDArray[np.float64],
        codes: NDArray[np.uint8],
    ) -> None:
        """`places` has each review's partition, offset and timestamp. `times` are in seconds."""
        numbers = self._numbers
        self._brands += [numbers[review.brand or ""] for review in reviews]
        self._keys += [xxh3_64_intdigest(r.id.encode()) if r.id else 0 for r in reviews]
        self._batches.append((places, times, codes))

    def drain(self, now: float) -> list[dict[int, bytes]]:
        """Rounds of tallies by partition. Each round must be confirmed before the next is sent."""
        rounds: dict[int, dict[int, bytes]] = defaultdict(dict)
        if self._brands:
            rows, stamps = self._rows(now)
            names, brands = list(self._numbers), np.array(self._brands)
            targets = (brand_hashes(names) % self._partitions)[brands]
            for target in np.flatnonzero(np.bincount(targets)).tolist():
                own = np.flatnonzero(targets == target)
                values = _pack(now, names, brands[own], rows.take(own), stamps[own])
                for number, value in enumerate(values):
                    rounds[number][target] = value
        self._start_over()
        return list(rounds.values())

    def _rows(self, now: float) -> tuple[Rows, NDArray[np.int64]]:
        places, times, codes = map(np.concatenate, zip(*self._batches, strict=True))
        partitions, offsets, stamps = places.T
        keys = np.array(self._keys, np.uint64).astype(np.uint32)
        rows = np.zeros(len(times), ROW)
        rows["time"] = np.minimum(times, now)  # or the reviews of the next hours would seem late
        rows["partition"], rows["offset"] = partitions, offsets
        rows["key"] = np.where(keys, keys, (offsets * 65_537 + partitions) * 2_654_435_761)
        rows["code"] = np.where((times >= EARLIEST) & (times <= now + FUTURE), codes, UNSCORED)
        return rows, stamps

    def _start_over(self) -> None:
        self._numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self._brands: list[int] = []
        self._keys: list[int] = []
        self._batches: list[tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.uint8]]] = []


def _pack(
    now: float, names: list[str], brands: NDArray[np.int64], rows: Rows, stamps: NDArray[np.int64]
) -> Iterator[bytes]:
    if len(rows) * (ROW.itemsize + stamps.itemsize) < MAX_BYTES:
        order = np.lexsort((rows["offset"], stamps, rows["time"], brands))
        present, sizes = np.unique(brands, return_counts=True)
        tally = Tally(
            now,
            [names[number] for number in present.tolist()],
            sizes.tolist(),
            rows.take(order).tobytes(),
            stamps[order].tobytes(),
        )
        if len(value := msgspec.msgpack.encode(tally)) < MAX_BYTES:
            yield value
            return
    # Halved in the order of arrival, so that offsets rise from one tally to the next.
    for half in slice(len(rows) // 2), slice(len(rows) // 2, None):
        yield from _pack(now, names, brands[half], rows[half], stamps[half])
