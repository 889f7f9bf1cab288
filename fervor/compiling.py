"""A bundle folded into the kernel's tables, so that scoring a word is looking it up."""

import numpy as np

from fervor.bundle import Bundle, Network
from fervor.kernel import tables as layout
from fervor.kernel.hash_table import build_table
from fervor.kernel.tables import Tables
from fervor.kernel.words import ID_BITS, UNKNOWN
from fervor.review import MAX_CHARACTERS

_CACHE_LINE = 64
_NO_NETWORK = Network(
    filters=np.zeros((0, 0, 0), np.int8),
    cases=np.zeros((0, 0), np.int16),
    layers=np.zeros((0, 0, 0, 0), np.int16),
    vectors=np.zeros((0, 0), np.float32),
)


def compile_tables(bundle: Bundle) -> Tables:
    extractor, layer = bundle.extractor, bundle.last_layer
    idf = extractor.ngrams.idf
    ngram_weights = layer.ngrams.astype(np.float32) * (1 if idf is None else idf[:, None])
    ngram_weights[UNKNOWN] = 0
    return Tables(
        alphabet=extractor.vocabulary.alphabet,
        spellings=extractor.vocabulary.table,
        rows=_word_rows(bundle, ngram_weights),
        pairs=pair_table(len(extractor.vocabulary), extractor.ngrams.pairs),
        ngram_weights=np.ascontiguousarray(ngram_weights, np.float32),
        idf=np.array([] if idf is None else [0, *idf[1:]], np.float32),
        dense_weights=np.vstack([layer.lexicon, layer.network]).T.astype(np.float32, order="C"),
        **{name: _aligned(part) for name, part in vars(extractor.network or _NO_NETWORK).items()},
        bias=(float(layer.bias[0]), float(layer.bias[1])),
        thresholds=(float(bundle.thresholds[0]), float(bundle.thresholds[1])),
        max_characters=MAX_CHARACTERS,
    )


def pair_table(words: int, pairs: np.ndarray) -> np.ndarray:
    first, second = pairs.astype(np.int64).T
    return build_table(first << ID_BITS | second, words + np.arange(len(pairs)))


def _word_rows(bundle: Bundle, ngram_weights: np.ndarray) -> np.ndarray:
    doc2vec, words = bundle.extractor.doc2vec, len(bundle.extractor.vocabulary)
    rows = np.zeros((words, layout.ROW), np.float32)
    rows[:, layout.NGRAM : layout.NGRAM + 2] = ngram_weights[:words]
    # The last layer is linear, so a word's 100 dimensions come down to one number for each end.
    # einsum, unlike BLAS, adds in one order however many threads there are.
    along = np.einsum("wd,ed->we", doc2vec.vectors, bundle.last_layer.doc2vec.T.astype(np.float64))
    rows[:, layout.DOC2VEC : layout.DOC2VEC + 2] = along * doc2vec.weights[:, None]
    rows[:, layout.DOC2VEC_SHARE] = doc2vec.weights
    rows[:, layout.CLASSES :] = bundle.extractor.word_classes
    return _aligned(rows)


def _aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line, so that no row straddles one more than it must."""
    room = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, room, -room.ctypes.data % _CACHE_LINE)
    copy[:] = array
    return copy
