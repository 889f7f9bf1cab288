"""A trained network as the kernel's tables of small integers, and back."""

import numpy as np

from fervor.bundle import Network
from fervor.features import CHANNELS, HIDDEN, POOLED_UNIT, WIDTH, integer_layer
from training.network.model import EMBEDDING_SIZE, EMBEDDING_SPREAD, Weights


def fold(weights: Weights, embeddings: np.ndarray) -> Network:
    w = {name: np.asarray(value, np.float64) for name, value in weights.items()}
    filters = (embeddings @ w["filters"]).reshape(-1, WIDTH, CHANNELS)
    unit = np.abs(filters).max(axis=(0, 1)) / 127
    sentence, sentence_scale = integer_layer(w["sentence"] * unit[:, None])
    text, text_scale = integer_layer(w["text"] / POOLED_UNIT)
    # In the order of the rows that `fervor.kernel.network` names.
    vectors = [sentence_scale, w["sentence_bias"], w["sentence_place"], w["sentence_length"]]
    vectors += [w["attention"].T, text_scale, w["text_bias"], w["text_length"]]
    return Network(
        filters=np.round(filters / unit).astype(np.int8),
        cases=np.round((w["cases"] + w["filter_bias"]) / unit).astype(np.int16),
        layers=np.stack([sentence, text]),
        vectors=np.vstack(vectors).astype(np.float32),
    )


def unfold(network: Network) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Weights and embeddings that give the same outputs, of the sizes that training leaves."""
    sentence_scale, sentence_bias, *places, sentence_length, attention = network.vectors[:7]
    text_scale, text_bias, text_length = network.vectors[7:]
    sentence, text = network.layers.transpose(0, 1, 3, 2).reshape(2, -1, HIDDEN)
    sentence, text = sentence * sentence_scale, text * text_scale * POOLED_UNIT
    unit = sentence.std() / text.std()
    filters = np.asarray(network.filters, np.int8).reshape(-1, WIDTH * CHANNELS) * unit
    directions = np.linalg.eigh(filters.T @ filters)[1][:, -EMBEDDING_SIZE:]
    embeddings = filters @ directions
    spread = embeddings.std() / EMBEDDING_SPREAD
    return {
        "filters": directions.T * spread,
        "cases": network.cases * unit,
        "filter_bias": np.zeros(CHANNELS, np.float32),
        "sentence": sentence / unit,
        "sentence_bias": sentence_bias,
        "sentence_place": np.array(places),
        "sentence_length": sentence_length,
        "attention": attention[:, None],
        "text": text,
        "text_bias": text_bias,
        "text_length": text_length,
    }, embeddings / spread
