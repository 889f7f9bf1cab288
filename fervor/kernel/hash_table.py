"""A hash table in one array, from a word's key or a pair of words to a number.

A key has a bucket, which is one cache line: eight tags, then their eight values. The tags are
searched at once, with no branch that the processor could guess wrong. Keys are made by `mix`,
and a tag is 32 bits of one, so about one in a billion absent keys is mistaken for another.
"""

import numpy as np
from numba import int32, int64, uint64

from fervor.kernel.jit import kernel_entry, step, subroutine
from fervor.kernel.lanes import equal, full, load
from fervor.kernel.machine import prefetch, trailing_zeros
from fervor.kernel.spans import span

_SLOTS, _BUCKET = 8, 16
_AHEAD = 256  # keys between prefetching a bucket and searching it


def build_table(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Values are above 0. Early keys are found fastest, and the first of two equal keys wins."""
    table = np.zeros(_BUCKET << (len(keys) // 4).bit_length(), np.int32)
    _fill(table, keys.astype(np.uint64), values.astype(np.int32))
    return table


@kernel_entry
def _fill(buckets: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    table = span(buckets)
    for index in range(len(keys)):
        bucket, tag = _bucket(table, keys[index]), int32(keys[index])
        while table[bucket + _BUCKET - 1]:
            bucket = bucket + _BUCKET & len(table) - 1
        empty = equal(load(table, bucket + _SLOTS, _SLOTS), full(int32(0), _SLOTS))
        slot = bucket + trailing_zeros(empty)
        table[slot], table[slot + _SLOTS] = tag, values[index]


@subroutine
def look_up_all(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    """Write each key's value. Buckets are fetched well ahead, so that their misses overlap."""
    for at in range(min(_AHEAD, len(keys))):
        prefetch(table, _bucket(table, keys[at]), _BUCKET)
    for at in range(len(keys)):
        if at + _AHEAD < len(keys):
            prefetch(table, _bucket(table, keys[at + _AHEAD]), _BUCKET)
        values[at] = look_up(table, keys[at])


@step
def look_up(table: np.ndarray, key: int) -> int:
    """The key's value, or 0."""
    bucket, tag = _bucket(table, key), int32(key)
    while True:
        matches = equal(load(table, bucket, _SLOTS), full(tag, _SLOTS))
        # With no match this reads the last value, which is 0 unless the bucket is full.
        value = table[bucket + _SLOTS + trailing_zeros(matches | 1 << _SLOTS - 1)]
        if value <= matches << 32:  # a match or a 0, in one test that nearly always holds
            return value
        bucket = bucket + _BUCKET & len(table) - 1


@step
def _bucket(table: np.ndarray, key: int) -> int:
    """Where it starts, by the key's highest bits. The tag is its lowest."""
    shift = uint64(64 - trailing_zeros(len(table)))
    return int64(key >> shift) & -_BUCKET


@step
def mix(key: int, chunk: int) -> int:
    """A key with eight more bytes hashed into it. The first key is 0."""
    mixed = (key ^ chunk) * uint64(0xD6E8FEB86659FD93)
    return mixed ^ mixed >> uint64(32)
