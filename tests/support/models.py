"""Tiny models with random weights, for holding the kernel to its oracles."""

import numpy as np

from fervor.bundle import DOC2VEC_SIZE, Doc2Vec, Extractor, LastLayer, Model, Ngrams
from fervor.features import blank_layer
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
