"""Whether a bundle's arrays fit together. The kernel trusts their sizes, and checks no index."""

import numpy as np

from fervor.bundle import Bundle
from fervor.kernel import alphabet
from fervor.kernel.network import CASES, CHANNELS, HIDDEN, VECTORS, WIDTH
from fervor.kernel.tables import COUNTS


def check(bundle: Bundle) -> None:
    """Raises ValueError, naming the first array that is wrong."""
    extractor, layer = bundle.extractor, bundle.last_layer
    vocabulary, words = extractor.vocabulary, len(extractor.vocabulary)
    expected = {
        "alphabet": (vocabulary.alphabet, (alphabet.SIZE,)),
        "n-gram weights": (layer.ngrams, (extractor.ngram_columns, 2)),
        "Doc2Vec vectors": (extractor.doc2vec.vectors, (words, len(layer.doc2vec))),
        "Doc2Vec weights": (extractor.doc2vec.weights, (words,)),
        "word classes": (extractor.word_classes, (words, COUNTS)),
        "lexicon weights": (layer.lexicon, (2 * COUNTS, 2)),
        "network weights": (layer.network, (extractor.network_outputs, 2)),
        "biases": (layer.bias, (2,)),
    }
    if extractor.ngrams.idf is not None:
        expected["idf weights"] = (extractor.ngrams.idf, (extractor.ngram_columns,))
    if network := extractor.network:
        expected["filters"] = (network.filters, (words + 1, WIDTH, CHANNELS))
        expected["cases"] = (network.cases, (CASES, CHANNELS))
        expected["layers"] = (network.layers, (2, CHANNELS // 2, HIDDEN, 2))
        expected["vectors"] = (network.vectors, (VECTORS, HIDDEN))
    for name, (array, shape) in expected.items():
        if array.shape != shape or (array.dtype.kind == "f" and not np.isfinite(array).all()):
            raise ValueError(f"its {name} are not {shape} finite numbers")
    for ids in (vocabulary.corrections, extractor.ngrams.pairs):
        if ids.min(initial=0) < 0 or ids.max(initial=0) >= words:
            raise ValueError("it refers to a word that it does not have")
    if not vocabulary.table.any():
        raise ValueError("it has no words")
