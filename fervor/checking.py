"""Whether a bundle's arrays fit together. The kernel trusts their sizes, and checks no index."""

import numpy as np

from fervor.bundle import Bundle, Model
from fervor.kernel import alphabet
from fervor.kernel.languages import MOST_LANGUAGES
from fervor.kernel.network import CASES, CHANNELS, HIDDEN, VECTORS, WIDTH
from fervor.kernel.scan import scan_lines
from fervor.kernel.tables import COUNTS
from fervor.kernel.themes import THEME_CHANNELS, THEME_HIDDEN
from fervor.labels import TAGS
from fervor.low_rank import MOST_RANK, LowRank


def check_languages(bundle: Bundle) -> None:
    if not bundle.models or len(bundle.profiles) > MOST_LANGUAGES:
        raise ValueError(f"it must have a model, and know at most {MOST_LANGUAGES} languages")
    if (bundle.profiles or len(bundle.models) > 1) and bundle.models.keys() - bundle.profiles:
        raise ValueError("one of its languages has no profile")


def check_model(model: Model) -> None:
    """Raises ValueError, naming the first array that is wrong."""
    extractor, layer = model.extractor, model.last_layer
    vocabulary, words = extractor.vocabulary, len(extractor.vocabulary)
    expected: dict[str, tuple[np.ndarray | LowRank, tuple[int, ...]]] = {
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
    if model.opinions is not None:
        expected["opinions"] = (model.opinions, (extractor.ngram_columns,))
    if head := model.themes:
        expected["theme rows"] = (head.rows, (words, THEME_CHANNELS))
        expected["theme sentence weights"] = (head.sentence, (THEME_CHANNELS + 1, THEME_HIDDEN))
        expected["theme text weights"] = (head.text, (2 * THEME_CHANNELS + 1, THEME_HIDDEN))
        expected["theme outputs"] = (head.outputs, (2 * THEME_HIDDEN + 1, len(TAGS)))
        expected["theme thresholds"] = (head.thresholds, (len(TAGS),))
    for name, (array, shape) in expected.items():
        if array.shape != shape or not _is_sound(array):
            raise ValueError(f"its {name} are not {shape} finite numbers")
    for ids in (vocabulary.corrections, extractor.ngrams.pairs):
        if ids.min(initial=0) < 0 or ids.max(initial=0) >= words:
            raise ValueError("it refers to a word that it does not have")
    if words < 2:
        raise ValueError("it has no words")
    scan_lines(vocabulary.spellings, len(vocabulary.nativeness), vocabulary.alphabet)


def _is_sound(array: np.ndarray | LowRank) -> bool:
    if isinstance(array, LowRank):
        rank = array.codes.shape[1]
        fits = array.basis.shape == (rank, array.scales.size) and rank <= MOST_RANK
        return fits and _is_sound(array.scales)
    return array.dtype.kind != "f" or bool(np.isfinite(array).all())
