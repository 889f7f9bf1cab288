"""What is kept of each brand, and how it is packed for the Table. These are stored formats."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from stream_app.brands.signals import SIGNALS
from stream_app.brands.tally import ROW, Rows, brand_hashes, check_format
from stream_app.brands.window import Counts

PAGES = 31  # Table values. A prime, as the same hash has chosen the partition
PARTITION_BITS = 52  # as many as format 1 held
OF_ENDS, OF_THEMES = range(2)  # a brand's histories: that of its themes may be the shorter

_EACH_HISTORY, _EACH_SIGNAL = (2,), (SIGNALS,)
STATE = np.dtype(
    [
        ("heard", "<f8"),  # when a tally last had the brand
        ("partitions", "<i8"),  # a bit for each that its reviews have come from
        ("first", "<f8"),  # the times of its history's first review, and of its latest
        ("latest", "<f8"),
        ("in_episode", "<i8"),  # a bit for each signal whose run has raised a spike
        ("seen", "<f8", _EACH_HISTORY),  # reviews in it
        ("weight", "<f8", _EACH_HISTORY),  # the same, with old ones fading
        ("extreme", "<f8", _EACH_SIGNAL),  # the part of that weight that counts for the signal
        ("began", "<f8", _EACH_SIGNAL),  # the current run's start
        ("usual", "<f8", _EACH_SIGNAL),  # the share before it
        ("ratio", "<f4", _EACH_SIGNAL),  # its likelihood ratio
        ("run", "<u4", _EACH_SIGNAL),  # its reviews, or 0 if there is none
        ("run_extreme", "<u4", _EACH_SIGNAL),
    ]
)
States = NDArray[np.void]

Brand = tuple[bytes, bytes]  # a STATE, and the rows of its window
NEW: Brand = (bytes(STATE.itemsize), b"")


class Page(msgspec.Struct):
    """Some brands by their keys, and how far they are counted. It depends on no other page."""

    format: int
    brands: dict[str, Brand]
    marks: list[tuple[int, int]]  # the last offset and timestamp from each partition of reviews
    next_offset: int = 0  # in the tallies


class Unpacked(NamedTuple):
    states: States
    sizes: Counts  # of each brand's window
    rows: Rows  # the windows, end to end


def pages_of(keys: Iterable[str]) -> Counts:
    return brand_hashes(keys) % PAGES


def decode_page(value: bytes) -> Page:
    fields = msgspec.msgpack.decode(value)
    check_format("The brands' state", fields["format"])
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
