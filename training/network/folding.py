"""A trained network as the kernel's tables of small integers."""

import numpy as np

from fervor.bundle import Network
from fervor.features import CHANNELS, HIDDEN, POOLED_UNIT, WIDTH
from training.network.model import Weights

_LARGEST_WEIGHT = 1023  # times the largest input, times CHANNELS, still fits 32 bits


def fold(weights: Weights, embeddings: np.ndarray) -> Network:
    w = {name: np.asarray(value, np.float64) for name, value in weights.items()}
    filters = (embeddings @ w["filters"]).reshape(-1, WIDTH, CHANNELS)
    unit = np.abs(filters).max(axis=(0, 1)) / 127
    sentence, sentence_scale = _layer(w["sentence"] * unit[:, None])
    text, text_scale = _layer(w["text"] / POOLED_UNIT)
    # In the order of the rows that `fervor.kernel.network` names.
    vectors = [sentence_scale, w["sentence_bias"], w["sentence_place"], w["sentence_length"]]
    vectors += [w["attention"].T, text_scale, w["text_bias"], w["text_length"]]
    return Network(
        filters=np.round(filters / unit).astype(np.int8),
        cases=np.round((w["cases"] + w["filter_bias"]) / unit).astype(np.int16),
        layers=np.stack([sentence, text]),
        vectors=np.vstack(vectors).astype(np.float32),
    )


def _layer(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrix in integers, its inputs in pairs, and what a unit of each output is worth."""
    unit = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT
    paired = np.round(matrix / unit).astype(np.int16).reshape(-1, 2, HIDDEN)
    return paired.transpose(0, 2, 1), unit
