"""A first guess at each word's embedding, so that rare words start near their synonyms."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA

from training.encoder import ENGLISH, Encoder


def word_embeddings(words: Sequence[str], size: int) -> np.ndarray:
    """The main components of a sentence encoder's reading of each word alone."""
    readings = Encoder(ENGLISH).readings(list(map(in_words, words)))
    return PCA(min(size, len(words)), random_state=0).fit_transform(readings)


def in_words(word: str) -> str:
    """The encoder knows no emoji, but it does know "thumbs down sign"."""
    is_emoji = word and unicodedata.category(word[0]) == "So"
    return unicodedata.name(word[0]).lower() if is_emoji else word
