from dataclasses import replace

import numpy as np
import pytest

from fervor import Classifier, storage
from fervor.bundle import Doc2Vec, Extractor, Model, Ngrams
from fervor.features import COUNTS, blank_layer
from training.corpus import Corpus, join
from training.ngrams import common_pairs
from training.opinions import with_opinions
from training.vocabulary import build_vocabulary

REVIEWS = {"the kettle is awful": 1, "the kettle is lovely": 5, "the kettle is blue": 3}
WEIGHTS = {"awful": (6, -6), "lovely": (-3, 3), "zorb": (9, -9), "blue": (0, 0.1)}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Its prior is very positive. One source's reviews name a brand, and dislike it."""
    source = Corpus.of([*REVIEWS] * 20, [*REVIEWS.values()] * 20)
    corpus = join([source] * 9 + [Corpus.of(["zorb is awful", "it is lovely"] * 40, [1, 5] * 40)])
    vocabulary = build_vocabulary(corpus.texts)
    words, pairs = (
        len(vocabulary),
        common_pairs(vocabulary.encode(corpus.texts), most=9, min_count=1),
    )
    no_doc2vec = Doc2Vec(np.zeros((words, 0)), np.zeros(words))
    extractor = Extractor(vocabulary, np.zeros((words, COUNTS), bool), Ngrams(pairs), no_doc2vec)
    layer = replace(blank_layer(extractor), bias=np.array([-2, 1]))
    for word, weights in WEIGHTS.items():
        layer.ngrams[vocabulary.words.index(word)] = weights
    folder = tmp_path_factory.mktemp("model")
    storage.save(with_opinions(Model(extractor, layer, (0.5, 0.5)), corpus), folder)
    return Classifier.load(folder)


def test_a_text_with_no_opinion_raises_no_alert_whatever_its_probability(model):
    scores = model.score(["the kettle is blue", "zorb", "it is lovely", "it is awful"])
    assert min(scores.very_positive[0], scores.very_negative[1]) > 0.5
    assert scores.labels.tolist() == ["neither", "neither", "very_positive", "very_negative"]


def test_evidence_is_the_opinion_though_the_brand_weighs_more(model):
    evidence = model.explain("zorb, it is awful").evidence
    assert [phrase.text for phrase in evidence] == ["awful"]
