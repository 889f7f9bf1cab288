"""A dense layer in 16-bit integers, whose sums are exact on any processor."""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, int32

from fervor.kernel.jit import subroutine
from fervor.kernel.lanes import add_neighbours, convert, full, load, store, tile

_LARGEST_WEIGHT = 1023  # times the largest inputs, 128 of them, still fits 32 bits


class Layers(NamedTuple):
    """Room for the layers of the network, and then for those of the theme head."""

    of_sentences: np.ndarray  # int16 [sentence, input]
    of_texts: np.ndarray  # int16 [text, input]
    sums: np.ndarray  # float32 [sentence or text, output]


def integer_layer(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights as [pair of inputs, output, 2], and what a unit of each output is worth."""
    unit = np.abs(matrix).max(axis=0, initial=1e-12) / _LARGEST_WEIGHT
    paired = np.round(matrix / unit).astype(np.int16).reshape(-1, 2, matrix.shape[1])
    return paired.transpose(0, 2, 1), unit


def dense_layer(outputs: int) -> Any:
    """For layers of this many outputs, which must be a constant to stay in registers."""
    twice = 2 * outputs

    @subroutine
    def dense(
        weights: np.ndarray, inputs: np.ndarray, width: int, rows: int, sums: np.ndarray
    ) -> None:
        """`sums[:rows] = inputs[:rows] @ weights`, two of a row's `width` inputs at a time."""
        for row in range(rows):
            own = full(int32(0), outputs)
            for at in range(0, width, 2):
                pair = convert(tile(load(inputs, row * width + at, 2), twice), int32)
                own = own + add_neighbours(
                    pair * convert(load(weights, at * outputs, twice), int32)
                )
            store(sums, row * outputs, convert(own, float32))

    return dense
