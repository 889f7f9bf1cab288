"""Tiny models with random weights, for holding the kernel to its oracles."""

from dataclasses import replace

import numpy as np

from fervor.bundle import DOC2VEC_SIZE, Doc2Vec, Extractor, LastLayer, Model, Ngrams, ThemeHead
from fervor.features import THEME_CHANNELS, THEME_HIDDEN, blank_layer
from fervor.labels import TAGS
from training.ngrams import common_pairs
from training.vocabulary import build_vocabulary
from training.word_classes import word_classes

WORDS = "it the was not very good bad awful lovely kettle broke never again so SO baaad . , !!! 😡"


def random_texts(count, seed=0, longest=70, words=WORDS):
    rng = np.random.default_rng(seed)
    first, *_ = words = words.split()
    return [" ".join([first, *rng.choice(words, rng.integers(longest))]) for _ in range(count)]


def random_bundle(seed=0, tf_idf=False, network=None, words=WORDS):
    rng = np.random.default_rng(seed)
    texts = random_texts(200, seed, words=words)
    vocabulary = build_vocabulary(texts)
    words = len(vocabulary)
    pairs = common_pairs(vocabulary.encode(texts), most=150, min_count=1)
    extractor = Extractor(
        vocabulary,
        word_classes(vocabulary, rng.random((words, 4)) < 0.3),
        Ngrams(pairs, rng.random(words + len(pairs), np.float32) if tf_idf else None),
        Doc2Vec(
            rng.normal(size=(words, DOC2VEC_SIZE)).astype(np.float16),
            rng.random(words, np.float32),
        ),
        network,
    )
    layer = {
        group: rng.normal(0, 0.3 if group == "ngrams" else 0.04, zeros.shape).astype(np.float32)
        for group, zeros in vars(blank_layer(extractor)).items()
    }
    return Model(extractor, LastLayer(**layer), (0.55, 0.5))


def with_keyword_themes(model, keywords):
    """The model with a head that gives a tag wherever its word is, as {"safety": "fire"}."""
    words = model.extractor.vocabulary.words
    rows = np.zeros((len(words), THEME_CHANNELS), np.int8)
    for tag, word in keywords.items():
        rows[words.index(word), TAGS.index(tag)] = 10
    outputs = np.vstack([np.eye(2 * THEME_HIDDEN, len(TAGS)), np.full(len(TAGS), -5)])
    sentence = np.eye(THEME_CHANNELS + 1, THEME_HIDDEN)
    text = np.zeros((2 * THEME_CHANNELS + 1, THEME_HIDDEN))
    return replace(model, themes=ThemeHead(rows, sentence, text, outputs, np.full(len(TAGS), 0.5)))
