"""A hash table in one array, from a word's key or a pair of words to a small number.

A slot holds 36 bits of the key above 28 of the value. A key has a bucket of eight slots, which is
one cache line and is searched at once, with no branch that the processor could guess wrong.
"""

import numpy as np
from numba import int32, uint64

from fervor.kernel.jit import entry, step
from fervor.kernel.lanes import equal, full, load
from fervor.kernel.machine import prefetch, trailing_zeros

_BUCKET = 8
_VALUE_BITS = np.uint64(28)
_VALUE = np.uint64((1 << 28) - 1)


def build_table(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Values are above 0. Early keys are found fastest, and the first of two equal keys wins."""
    table = np.zeros(_BUCKET << (len(keys) // 4).bit_length(), np.uint64)
    _fill(table, keys.astype(np.uint64), values.astype(np.uint64))
    return table


@entry
def _fill(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(keys)):
        slot = _home(table, keys[index])
        while table[slot]:
            slot = slot + uint64(1) & uint64(len(table) - 1)
        table[slot] = keys[index] << _VALUE_BITS | values[index]


@step
def prefetch_slot(table: np.ndarray, key: int) -> None:
    """Start fetching a key's bucket. Done for all keys first, it lets their misses overlap."""
    prefetch(table, _home(table, key))


@step
def look_up(table: np.ndarray, key: int) -> int:
    """The key's value, or 0."""
    bucket, wanted = _home(table, key), full(key << _VALUE_BITS, _BUCKET)
    while True:
        matches = equal(load(table, bucket, _BUCKET) & full(~_VALUE, _BUCKET), wanted)
        # With no match this reads the last slot, which is empty unless the bucket has overflowed.
        slot = table[bucket + uint64(trailing_zeros(matches | 1 << _BUCKET - 1))]
        if min(slot ^ key << _VALUE_BITS, slot) <= _VALUE:
            return int32(slot & _VALUE)
        bucket = bucket + uint64(_BUCKET) & uint64(len(table) - 1)


@step
def _home(table: np.ndarray, key: int) -> int:
    return key * uint64(0x9E3779B97F4A7C15) >> uint64(33) & uint64(len(table) - _BUCKET)
