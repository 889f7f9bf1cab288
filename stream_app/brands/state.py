"""What is kept of each brand, and how it is packed for the Table. These are stored formats."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from fervor.errors import FervorError
from stream_app.brands.tally import ROW, Rows, brand_hashes
from stream_app.brands.window import Counts

FORMAT = 1
PAGES = 31  # Table values. A prime, as the same hash has chosen the partition
PARTITION_BITS = 52  # as many as a float holds exactly

_EACH_END = "<f8", (2,)
STATE = np.dtype(
    [
        ("heard", "<f8"),  # when a tally last had the brand
        ("partitions", "<f8"),  # a bit for each that its reviews have come from
        ("first", "<f8"),  # the times of its history's first review, and of its latest
        ("latest", "<f8"),
        ("seen", "<f8"),  # reviews in that history
        ("weight", "<f8"),  # the same, with old ones fading
        ("extreme", *_EACH_END),  # the part of that weight that is at the end
        ("usual", *_EACH_END),  # the share before the current run
        ("ratio", *_EACH_END),  # the run's likelihood ratio
        ("run", *_EACH_END),  # its reviews, or 0 if there is none
        ("run_extreme", *_EACH_END),
        ("began", *_EACH_END),
        ("in_episode", *_EACH_END),  # 1 once the run has raised a spike
    ]
)
States = NDArray[np.void]

Brand = tuple[bytes, bytes]  # a STATE, and the rows of its window
NEW: Brand = (bytes(STATE.itemsize), b"")


class Page(msgspec.Struct):
    """Some brands, with the last offset and timestamp counted for them from each partition."""

    format: int
    brands: dict[str, Brand]
    marks: list[tuple[int, int]]


class Unpacked(NamedTuple):
    states: States
    sizes: Counts  # of each brand's window
    rows: Rows  # the windows, end to end


def pages_of(brands: Iterable[str]) -> Counts:
    return brand_hashes(brands) % PAGES


def decode_page(value: bytes) -> Page:
    fields = msgspec.msgpack.decode(value)
    if fields["format"] > FORMAT:
        raise FervorError(
            f"The brands' state has format {fields['format']}, and this release reads up to "
            f"{FORMAT}. Run the release that wrote it, or a later one."
        )
    return msgspec.convert(fields, Page)


def unpack(brands: Iterable[Brand]) -> Unpacked:
    states, windows = zip(*brands, strict=True)
    return Unpacked(
        np.frombuffer(bytearray().join(states), STATE),
        np.fromiter(map(len, windows), np.int64) // ROW.itemsize,
        np.frombuffer(b"".join(windows), ROW),
    )


def pack(states: States, rows: Rows, starts: Counts, stops: Counts) -> Iterable[Brand]:
    """Brand `n` has the window `rows[starts[n]:stops[n]]`."""
    memory = rows.view(np.uint8).data
    spans = map(slice, (starts * ROW.itemsize).tolist(), (stops * ROW.itemsize).tolist())
    windows = map(bytes, map(memory.__getitem__, spans))
    return zip(states.view(f"V{STATE.itemsize}").tolist(), windows, strict=True)
