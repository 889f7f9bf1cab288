"""The 2018 paper's classifier as a bundle: one vote for each word of the lexicons."""

from dataclasses import replace

import numpy as np

from fervor.bundle import Doc2Vec, Extractor, LastLayer, Model, Ngrams
from fervor.features import COUNTED, blank_layer
from fervor.vocabulary import Vocabulary
from training.corpus import Corpus
from training.lexicon import word_flags
from training.progress import step
from training.recipes import calibration, holding_out
from training.tagging import tag_words
from training.vocabulary import build_vocabulary
from training.word_classes import word_classes

# Too little to outvote one word, even in the longest text.
TIE_BREAK = 2.0**-15


def train(corpus: Corpus, *, seed: int, spacy_pipeline: str | None) -> Model:
    corpus, held_out = holding_out.split(corpus, seed)
    with step("Finding the words"):
        vocabulary = build_vocabulary(corpus.texts)
        tokens = vocabulary.encode(corpus.texts)
    terms = tag_words(vocabulary.words, tokens, pipeline=spacy_pipeline, seed=seed)
    extractor = counter(vocabulary, word_flags(terms, tokens, corpus))
    return calibration.calibrated(extractor, margins(extractor), held_out)


def counter(vocabulary: Vocabulary, in_lexicons: np.ndarray) -> Extractor:
    """With no pairs of words and no Doc2Vec."""
    words = len(vocabulary)
    return Extractor(
        vocabulary=vocabulary,
        word_classes=word_classes(vocabulary, in_lexicons),
        ngrams=Ngrams(np.zeros((0, 2), np.int32)),
        doc2vec=Doc2Vec(np.zeros((words, 0), np.float16), np.zeros(words, np.float32)),
    )


def margins(extractor: Extractor) -> LastLayer:
    """A tie is extreme, as in the paper, but a text with no word of the lexicon is not."""
    layer = blank_layer(extractor)
    for end, extreme in enumerate(("very_negative", "very_positive")):
        layer.lexicon[COUNTED.index(extreme), end] = 1 + TIE_BREAK
        layer.lexicon[COUNTED.index(f"not_{extreme}"), end] = -1
    return replace(layer, bias=np.full(2, -TIE_BREAK / 2))
