"""A bundle folded into the kernel's tables, so that scoring a word is looking it up."""

import numpy as np

from fervor.bundle import Bundle, Model, ThemeHead
from fervor.identifier import compile_identifier
from fervor.kernel import tables as layout
from fervor.kernel.dense import integer_layer
from fervor.kernel.ngrams import pair_table
from fervor.kernel.tables import Compiled, Tables, ThemeTables
from fervor.kernel.themes import SUM_UNIT, TAG_LANES, THEME_CHANNELS
from fervor.kernel.words import UNKNOWN
from fervor.labels import TAGS
from fervor.low_rank import LowRank
from fervor.memory import laid_out, release_freed_memory
from fervor.review import MAX_CHARACTERS


def compile_tables(bundle: Bundle) -> Compiled:
    """It asks for each model once and keeps none, as a stored bundle reads them one by one."""
    models: list[Tables] = []
    for model in bundle.models.values():
        if not models:
            alphabet = np.array(model.extractor.vocabulary.alphabet, np.uint32)
            identifier = laid_out(compile_identifier(bundle, alphabet))
        if not np.array_equal(model.extractor.vocabulary.alphabet, alphabet):
            raise ValueError("its models have different alphabets")
        models.append(laid_out(_of_model(model)))
        del model  # before the next is read
    release_freed_memory()
    return Compiled(alphabet, identifier, models, MAX_CHARACTERS)


def _of_model(model: Model) -> Tables:
    extractor, layer = model.extractor, model.last_layer
    idf = extractor.ngrams.idf
    ngram_weights = layer.ngrams.astype(np.float32) * (1 if idf is None else idf[:, None])
    ngram_weights[UNKNOWN] = 0
    return Tables(
        spellings=extractor.vocabulary.build_table(),
        rows=_word_rows(model, ngram_weights),
        pairs=pair_table(len(extractor.vocabulary), extractor.ngrams.pairs),
        ngram_weights=ngram_weights,
        idf=np.array([] if idf is None else [0, *idf[1:]]),
        opinions=np.zeros(0) if model.opinions is None else model.opinions,
        dense_weights=np.vstack([layer.lexicon, layer.network]).T,
        bias=layer.bias,
        thresholds=np.array(model.thresholds),
        themes=_of_themes(model.themes) if model.themes else ThemeTables(),
        **(vars(extractor.network) if extractor.network else {}),
    )


def _of_themes(head: ThemeHead) -> ThemeTables:
    of_text = head.text[:-1] / np.repeat([1, SUM_UNIT], THEME_CHANNELS)[:, None]
    layers, scales = zip(integer_layer(head.sentence[:-1]), integer_layer(of_text), strict=True)
    with np.errstate(divide="ignore"):
        thresholds = np.log(head.thresholds) - np.log1p(-head.thresholds)
    return ThemeTables(
        rows=head.rows,
        layers=np.concatenate(layers),
        scales=np.array(scales),
        biases=np.array([head.sentence[-1], head.text[-1]]),
        outputs=np.pad(head.outputs, ((0, 0), (0, TAG_LANES - len(TAGS)))),
        thresholds=np.pad(thresholds, (0, TAG_LANES - len(TAGS)), constant_values=np.inf),
    )


def _word_rows(model: Model, ngram_weights: np.ndarray) -> np.ndarray:
    doc2vec, words = model.extractor.doc2vec, len(model.extractor.vocabulary)
    rows = np.zeros((words, layout.ROW), np.float32)
    rows[:, layout.NGRAM : layout.NGRAM + 2] = ngram_weights[:words]
    # The last layer is linear, so a word's 100 dimensions come down to one number for each end.
    # einsum, unlike BLAS, adds in one order however many threads there are.
    vectors, weights = doc2vec.vectors, model.last_layer.doc2vec.T.astype(np.float64)
    if isinstance(vectors, LowRank):
        weights = np.einsum("rd,ed->er", vectors.basis, weights * vectors.scales)
        vectors = vectors.codes
    along = np.einsum("wd,ed->we", vectors, weights)
    rows[:, layout.DOC2VEC : layout.DOC2VEC + 2] = along * doc2vec.weights[:, None]
    rows[:, layout.DOC2VEC_SHARE] = doc2vec.weights
    rows[:, layout.CLASSES :] = model.extractor.word_classes
    return rows
