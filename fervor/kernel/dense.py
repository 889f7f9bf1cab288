"""A dense layer in 16-bit integers, whose sums are exact on any processor."""

from typing import Any

import numpy as np
from numba import float32, int32

from fervor.kernel.jit import step
from fervor.kernel.lanes import add_neighbours, convert, full, load, tile

_LARGEST_WEIGHT = 1023  # times the largest inputs, 128 of them, still fits 32 bits


def integer_layer(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights as [pair of inputs, output, 2], and what a unit of each output is worth."""
    unit = np.abs(matrix).max(axis=0, initial=1e-12) / _LARGEST_WEIGHT
    paired = np.round(matrix / unit).astype(np.int16).reshape(-1, 2, matrix.shape[1])
    return paired.transpose(0, 2, 1), unit


def dense_layer(outputs: int) -> Any:
    """The step for layers of this many outputs, which must be a constant to stay in registers."""
    twice = 2 * outputs

    @step
    def dense(weights: np.ndarray, inputs: np.ndarray, count: int) -> np.ndarray:
        """`inputs[:count] @ weights`, two inputs at a time."""
        sums = full(int32(0), outputs)
        for at in range(0, count, 2):
            pair = convert(tile(load(inputs, at, 2), twice), int32)
            row = convert(load(weights, at * outputs, twice), int32)
            sums = sums + add_neighbours(pair * row)
        return convert(sums, float32)

    return dense
