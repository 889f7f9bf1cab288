"""Words and pairs of words, as columns of the last layer. A word's column is its id."""

import numpy as np
from numba import uint64

from fervor.kernel.hash_table import build_table, look_up_all, mix
from fervor.kernel.jit import kernel_entry, step
from fervor.kernel.spans import span
from fervor.kernel.words import ID_BITS, UNKNOWN


def pair_table(words: int, pairs: np.ndarray) -> np.ndarray:
    first, second = pairs.astype(np.uint64).T
    return build_table(mix.py_func(first << ID_BITS, second), words + np.arange(len(pairs)))


@step
def find_pairs(
    table: np.ndarray, ids: np.ndarray, offsets: np.ndarray, keys: np.ndarray, pairs: np.ndarray
) -> None:
    """Write the column of the pair that ends at each word, or 0. `keys` is room to work."""
    count = offsets[len(offsets) - 1]
    for at in range(1, count):
        keys[at] = _key(ids[at - 1], ids[at])
    for text in range(len(offsets) - 1):
        if offsets[text] < count:
            keys[offsets[text]] = _key(UNKNOWN, ids[offsets[text]])
    look_up_all(table, keys[:count], pairs)


@step
def _key(first: int, second: int) -> int:
    return mix(uint64(first << ID_BITS), uint64(second))


@step
def sum_tf_idf(
    columns: np.ndarray, weights: np.ndarray, idf: np.ndarray, seen: np.ndarray
) -> tuple[float, float, float]:
    """Each end's sum over `(1 + log tf) * idf`, and the sum of its squares.

    `weights` already include the idf. `seen` is all zeros before and after.
    """
    for at in range(len(columns)):
        seen[columns[at]] += 1
    negative = positive = squares = 0.0
    for at in range(len(columns)):
        column = columns[at]
        if seen[column]:
            frequency = 1 + np.log(seen[column])
            negative += frequency * weights[2 * column]
            positive += frequency * weights[2 * column + 1]
            value = frequency * idf[column]
            squares += value * value
            seen[column] = 0
    return negative, positive, squares


@kernel_entry
def find_all_pairs(
    table: np.ndarray, ids: np.ndarray, offsets: np.ndarray, keys: np.ndarray, pairs: np.ndarray
) -> None:
    find_pairs(span(table), span(ids), span(offsets), span(keys), span(pairs))
