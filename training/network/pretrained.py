"""A first guess at each word's embedding, so that rare words start near their synonyms."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from sklearn.decomposition import PCA
from tokenizers import Tokenizer

_ENCODER = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers' model, as ONNX


def word_embeddings(words: Sequence[str], size: int) -> np.ndarray:
    """The main components of a sentence encoder's reading of each word alone."""
    tokenizer = Tokenizer.from_file(hf_hub_download(_ENCODER, "tokenizer.json")).compile()
    encoder = onnxruntime.InferenceSession(hf_hub_download(_ENCODER, "onnx/model.onnx"))
    pieces = [tokenizer.encode(_in_words(word), padding=None).ids for word in words]
    lengths = np.array([len(ids) for ids in pieces])
    encodings = np.empty((len(words), encoder.get_outputs()[0].shape[-1]), np.float32)
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for rows in np.array_split(alike, len(alike) // 512 + 1):
            ids = np.array([pieces[row] for row in rows])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            encodings[rows] = encoder.run(None, feed)[0].mean(axis=1)
    return PCA(min(size, len(words)), random_state=0).fit_transform(encodings)


def _in_words(word: str) -> str:
    """The encoder knows no emoji, but it does know "thumbs down sign"."""
    is_emoji = word and unicodedata.category(word[0]) == "So"
    return unicodedata.name(word[0]).lower() if is_emoji else word
