"""A hash table in one array, from a word's key or a pair of words to a number.

A key has a bucket, which is one cache line: eight tags, then their eight values. The tags are
searched at once, with no branch that the processor could guess wrong. A tag is 32 bits of the
key's hash, so about one in a billion absent keys is mistaken for another.
"""

import numpy as np
from numba import int32, int64, uint64

from fervor.kernel.jit import kernel_entry, step, subroutine
from fervor.kernel.lanes import equal, full, load
from fervor.kernel.machine import prefetch, trailing_zeros
from fervor.kernel.spans import span

_SLOTS, _BUCKET = 8, 16
_AHEAD = 48  # keys between prefetching a bucket and searching it


def build_table(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Values are above 0. Early keys are found fastest, and the first of two equal keys wins."""
    table = np.zeros(_BUCKET << (len(keys) // 4).bit_length(), np.int32)
    _fill(table, keys.astype(np.uint64), values.astype(np.int32))
    return table


@kernel_entry
def _fill(buckets: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    table = span(buckets)
    for index in range(len(keys)):
        bucket, tag = _hashed(table, keys[index])
        while table[bucket + _BUCKET - 1]:
            bucket = bucket + _BUCKET & len(table) - 1
        empty = equal(load(table, bucket + _SLOTS, _SLOTS), full(int32(0), _SLOTS))
        slot = bucket + trailing_zeros(empty)
        table[slot], table[slot + _SLOTS] = tag, values[index]


@subroutine
def look_up_all(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    """Write each key's value. Buckets are fetched well ahead, so that their misses overlap."""
    ahead = min(_AHEAD, len(keys))
    for at in range(ahead):
        prefetch(table, _hashed(table, keys[at])[0])
    for at in range(len(keys)):
        prefetch(table, _hashed(table, keys[min(at + ahead, len(keys) - 1)])[0])
        values[at] = look_up(table, keys[at])


@step
def look_up(table: np.ndarray, key: int) -> int:
    """The key's value, or 0."""
    bucket, tag = _hashed(table, key)
    while True:
        matches = equal(load(table, bucket, _SLOTS), full(tag, _SLOTS))
        # With no match this reads the last value, which is 0 unless the bucket is full.
        value = table[bucket + _SLOTS + trailing_zeros(matches | 1 << _SLOTS - 1)]
        if not (matches - 1 >> 63) & value:
            return value
        bucket = bucket + _BUCKET & len(table) - 1


@step
def _hashed(table: np.ndarray, key: int) -> tuple[int, int]:
    """Where a key's bucket starts, and its tag."""
    mixed = int64(key * uint64(0x9E3779B97F4A7C15))
    return mixed >> 32 & len(table) - _BUCKET, int32(mixed ^ mixed >> 32)
