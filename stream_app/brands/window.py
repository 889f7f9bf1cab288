"""A brand's window: its latest reviews by their own time, in whatever order they came."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fervor.kernel.jit import entry, step
from stream_app.brands.tally import Rows

Counts = NDArray[np.int64]
DAY = 86_400
MOST_TIES = 32  # rows of one time, among which an edit's original is sought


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

    Two kinds of row only seem late, and go last: an edit that has kept its review's time, and a
    dated review of a brand whose others had to be given their messages' times.
    Returns the rows, where each brand's end, and where its `fresh` latest old rows begin.
    """
    rows = np.empty(len(old) + len(new), old.dtype)
    stops = np.empty(len(old_sizes), np.int64)
    fresh_from = np.empty(len(old_sizes), np.int64)
    keys = np.empty(8 * len(rows) + 1, np.int64)  # a hash set, of which a brand uses the start
    last = np.empty(len(new), np.int64)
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
        start, moved = out, 0
        undated = _is_undated(old[i:old_stop], fresh)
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
                keys[slot] = new[j].key
                late, earlier = i < old_stop, rows[max(start, out - MOST_TIES) : out]
                if not new[j].undated and ((late and undated) or _is_edit(new[j], earlier, late)):
                    last[moved], moved = j, moved + 1
                else:
                    rows[out], out = new[j], out + 1
            j += 1
        for row in last[:moved]:
            rows[out] = new[row]
            rows[out].time, rows[out].undated = rows[out - 1].time, rows[out - 1].undated
            out += 1
        stops[brand] = out
    return rows[:out], stops, fresh_from


@step
def _is_undated(window: Rows, fresh: int) -> bool:
    """Whether it has a fair number of rows, and none of the `fresh` latest has its own time."""
    for at in range(max(len(window) - fresh, 0), len(window)):
        if not window[at].undated:
            return False
    return len(window) >= fresh // 4


@step
def _is_edit(row: Any, earlier: Rows, late: bool) -> bool:
    """Whether one of the last of `earlier` has the row's id and time.

    Two reviews of a product can share those if the time is a whole day, but they come in turn.
    """
    if not (late or row.time % DAY):
        return False
    at = len(earlier) - 1
    while row.id and at >= 0 and earlier[at].time == row.time:
        if earlier[at].id == row.id:
            return True
        at -= 1
    return False
