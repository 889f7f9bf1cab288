"""A hash table in one array, from a word's key or a pair of words to a small number.

A slot holds 36 bits of the key above 28 of the value, so a look-up touches one cache line.
"""

import numpy as np
from numba import int32, uint64

from fervor.kernel.jit import entry, step
from fervor.kernel.machine import prefetch

_VALUE_BITS = np.uint64(28)
_VALUE = np.uint64((1 << 28) - 1)


def build_table(keys: np.ndarray, values: np.ndarray, room: int = 3) -> np.ndarray:
    """Values are above 0. Early keys are found fastest, and the first of two equal keys wins.

    There are at least `room` slots for each key. More make a miss quicker.
    """
    table = np.zeros(1 << (room * len(keys)).bit_length(), np.uint64)
    _fill(table, keys.astype(np.uint64), values.astype(np.uint64))
    return table


@entry
def _fill(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(keys)):
        slot = _slot(table, keys[index])
        if not table[slot]:
            table[slot] = keys[index] << _VALUE_BITS | values[index]


@step
def prefetch_slot(table: np.ndarray, key: int) -> None:
    """Start fetching a key's slot. Done for all keys first, it lets their cache misses overlap."""
    prefetch(table, _home(table, key))


@step
def look_up(table: np.ndarray, key: int) -> int:
    """The key's value, or 0."""
    return int32(table[_slot(table, key)] & _VALUE)


@step
def _home(table: np.ndarray, key: int) -> int:
    return key * uint64(0x9E3779B97F4A7C15) >> uint64(36) & uint64(len(table) - 1)


@step
def _slot(table: np.ndarray, key: int) -> int:
    """Where the key is, or the empty slot where it would go."""
    slot, mark = _home(table, key), key << _VALUE_BITS
    # One test for both "found" and "empty", as the processor cannot guess which it will be.
    while min(table[slot] ^ mark, table[slot]) > _VALUE:
        slot = slot + uint64(1) & uint64(len(table) - 1)
    return slot
