"""Words and pairs of words, as columns of the last layer. A word's column is its id."""

import numpy as np

from fervor.kernel.hash_table import look_up_all
from fervor.kernel.jit import kernel_entry, step
from fervor.kernel.spans import span
from fervor.kernel.words import ID_BITS


@step
def find_pairs(
    table: np.ndarray, ids: np.ndarray, offsets: np.ndarray, keys: np.ndarray, pairs: np.ndarray
) -> None:
    """Write the column of the pair that ends at each word, or 0. `keys` is room to work."""
    count = offsets[len(offsets) - 1]
    for at in range(1, count):
        keys[at] = ids[at - 1] << ID_BITS | ids[at]
    for text in range(len(offsets) - 1):
        if offsets[text] < count:
            keys[offsets[text]] = ids[offsets[text]]  # as if after the unknown word
    look_up_all(table, keys[:count], pairs)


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
            squares += (frequency * idf[column]) ** 2
            seen[column] = 0
    return negative, positive, squares


@kernel_entry
def find_all_pairs(
    table: np.ndarray, ids: np.ndarray, offsets: np.ndarray, keys: np.ndarray, pairs: np.ndarray
) -> None:
    find_pairs(span(table), span(ids), span(offsets), span(keys), span(pairs))
