"""The compact message from the scoring stage to brand monitoring: a row for each review."""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from fervor.errors import FervorError
from fervor.labels import UNSCORED
from fervor.review import Review, brand_key

FORMAT = 2
ROW = np.dtype(
    [
        ("time", "<f8"),
        ("offset", "<i8"),
        ("key", "<u4"),  # a hash of the review's id and text, or with no id, of its place
        ("partition", "<u2"),
        ("code", "u1"),
        ("reported", "u1"),  # one more than the signal, if a spike was sent at this row
        ("id", "<u2"),  # a hash of the id alone, or 0
        ("tags", "<u2"),
        ("undated", "?"),  # the time is not the review's own
    ]
)
FORMAT_1_ROW = np.dtype(ROW.descr[:-3])
Rows = NDArray[np.void]

MAX_BYTES = 700_000
EARLIEST = 788_918_400  # 1995: an earlier date is a placeholder
FUTURE = 86_400  # seconds that a wrong time zone can explain


class Tally(msgspec.Struct):
    """The rows are grouped by brand, and in order of time within each.

    `brands` has one spelling of each, and "" for no brand.
    """

    made: float
    brands: list[str]
    sizes: list[int]
    packed_rows: bytes
    packed_stamps: bytes
    format: int = FORMAT

    @property
    def rows(self) -> Rows:
        return np.frombuffer(self.packed_rows, ROW)

    @property
    def stamps(self) -> NDArray[np.int64]:
        """The timestamp of each review's message."""
        return np.frombuffer(self.packed_stamps, "<i8")


def decode(value: bytes) -> Tally:
    """Its rows are of this format, whichever wrote it. Raises DecodeError for what is no tally."""
    tally = msgspec.msgpack.decode(value, type=Tally)
    check_format("A tally", tally.format)
    count, row = sum(tally.sizes), FORMAT_1_ROW if tally.format == 1 else ROW
    lengths = len(tally.brands), len(tally.packed_rows), len(tally.packed_stamps)
    if not count or lengths != (len(tally.sizes), count * row.itemsize, count * 8):
        raise msgspec.DecodeError("The tally's parts differ in length")
    if tally.format == 1:
        tally.packed_rows = widened(tally.packed_rows)
    return tally


def unseen(marks: NDArray[np.int64], cells: NDArray[np.int64], tally: Tally) -> NDArray[np.bool_]:
    """Which rows are no replay. A later timestamp shows a topic that was made anew.

    Row `n` is held against the offset and timestamp in `marks[cells[n]]`, which it moves on.
    """
    (offsets, latest), own, stamps = marks.T, tally.rows["offset"], tally.stamps
    new = (own > offsets[cells]) | (stamps > latest[cells])
    offsets[cells[new]] = -1
    np.maximum.at(offsets, cells[new], own[new])
    np.maximum.at(latest, cells[new], stamps[new])
    return new


def check_format(what: str, number: int) -> None:
    if number > FORMAT:
        raise FervorError(
            f"{what} has format {number}, and this release reads up to {FORMAT}. "
            "Run the release that wrote it, or a later one."
        )


def widened(format_1_rows: bytes) -> bytes:
    old = np.frombuffer(format_1_rows, FORMAT_1_ROW)
    rows = np.zeros(len(old), ROW)
    rows[list(FORMAT_1_ROW.fields or ())] = old
    rows["reported"] *= old["code"] + 1  # it was a flag
    return rows.tobytes()


def brand_hashes(keys: Iterable[str]) -> NDArray[np.int64]:
    """What places a brand in a partition and a page, from its `brand_key`."""
    return np.fromiter(map(zlib.crc32, map(str.encode, keys)), np.int64)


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
        tags: NDArray[np.uint16],
    ) -> None:
        """`places` has each review's partition, offset and timestamp. `times` are in seconds."""
        numbers = self._numbers
        brands = [numbers[review.brand or ""] for review in reviews]
        ids = [xxh3_64_intdigest(r.id.encode()) if r.id else 0 for r in reviews]
        texts = [xxh3_64_intdigest(r.text.encode()) if r.id else 0 for r in reviews]
        columns = (np.fromiter(each, np.uint64, len(reviews)) for each in (brands, ids, texts))
        self._batches.append((*columns, places, times, codes, tags))

    def drain(self, now: float) -> list[dict[int, bytes]]:
        """Rounds of tallies by partition. Each round must be confirmed before the next is sent."""
        rounds: dict[int, dict[int, bytes]] = defaultdict(dict)
        if self._numbers:
            numbers, *columns = map(np.concatenate, zip(*self._batches, strict=True))
            rows, stamps = _rows(now, *columns)
            names, keys = list(self._numbers), list(map(brand_key, self._numbers))
            first_spelling: dict[str, int] = {}
            brands = np.array([*map(first_spelling.setdefault, keys, itertools.count())])
            brands = brands[numbers]
            targets = (brand_hashes(keys) % self._partitions)[brands]
            for target in np.flatnonzero(np.bincount(targets)).tolist():
                own = np.flatnonzero(targets == target)
                values = _pack(now, names, brands[own], rows.take(own), stamps[own])
                for number, value in enumerate(values):
                    rounds[number][target] = value
        self._start_over()
        return list(rounds.values())

    def _start_over(self) -> None:
        self._numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self._batches: list[tuple[np.ndarray, ...]] = []


def _rows(now: float, *columns: np.ndarray) -> tuple[Rows, NDArray[np.int64]]:
    ids, texts, places, times, codes, tags = columns
    partitions, offsets, stamps = places.T
    keys = (ids + (texts >> 32)).astype(np.uint32)
    rows = np.zeros(len(times), ROW)
    rows["time"] = np.minimum(times, now)  # or the reviews of the next hours would seem late
    rows["partition"], rows["offset"] = partitions, offsets
    rows["undated"] = times == stamps / 1000
    rows["id"], rows["tags"] = ids >> 48, tags
    rows["key"] = np.where(ids, keys, (offsets * 65_537 + partitions) * 2_654_435_761)
    rows["code"] = np.where((times >= EARLIEST) & (times <= now + FUTURE), codes, UNSCORED)
    return rows, stamps


def _pack(
    now: float, names: list[str], brands: NDArray[np.int64], rows: Rows, stamps: NDArray[np.int64]
) -> Iterator[bytes]:
    if len(rows) * (ROW.itemsize + stamps.itemsize) < MAX_BYTES:
        order = np.lexsort((rows["offset"], stamps, rows["time"], brands))
        present, sizes = np.unique(brands, return_counts=True)
        tally = Tally(
            now,
            [names[number].strip() for number in present.tolist()],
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
