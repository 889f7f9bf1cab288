"""A brand's window: its latest reviews by their own time, in whatever order they came."""

import numpy as np
from numpy.typing import NDArray

from fervor.kernel.jit import entry
from stream_app.brands.tally import Rows

Counts = NDArray[np.int64]


@entry
def merge(
    old: Rows,
    old_sizes: Counts,
    new: Rows,
    new_sizes: Counts,
    wanted: NDArray[np.bool_],
    fresh: int,
) -> tuple[Rows, Counts, Counts]:
    """Puts each brand's `wanted` new rows among its old ones, but none whose key is there.

    Returns the rows, where each brand's end, and where its `fresh` latest old rows begin.
    """
    rows = np.empty(len(old) + len(new), old.dtype)
    stops = np.empty(len(old_sizes), np.int64)
    fresh_from = np.empty(len(old_sizes), np.int64)
    keys = np.empty(8 * len(rows) + 1, np.int64)  # a hash set, of which a brand uses the start
    i = j = out = 0
    for brand in range(len(old_sizes)):
        old_stop, new_stop = i + old_sizes[brand], j + new_sizes[brand]
        mask = 0
        while mask < 4 * (old_sizes[brand] + new_sizes[brand]):
            mask = 2 * mask + 1
        keys[: mask + 1] = -1
        for row in range(i, old_stop):
            slot = old[row].key & mask
            while keys[slot] >= 0:
                slot = (slot + 1) & mask
            keys[slot] = old[row].key

        fresh_from[brand] = out
        while i < old_stop or j < new_stop:
            if j == new_stop or (i < old_stop and old[i].time <= new[j].time):
                rows[out] = old[i]
                i, out = i + 1, out + 1
                if old_stop - i == fresh:
                    fresh_from[brand] = out
                continue
            slot = new[j].key & mask
            while keys[slot] >= 0 and keys[slot] != new[j].key:
                slot = (slot + 1) & mask
            if wanted[j] and keys[slot] < 0:
                keys[slot], rows[out] = new[j].key, new[j]
                out += 1
            j += 1
        stops[brand] = out
    return rows[:out], stops, fresh_from
