"""The kernel against scikit-learn and a few slow, obvious lines."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import logit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from fervor import Classifier
from fervor.features import COUNTED
from tests.support.models import random_bundle, random_texts
from training.features import extract

TEXTS = random_texts(150, seed=1)


def words_of(text):
    return text.lower().split()


def ngram_values(extractor):
    words = extractor.vocabulary.words
    columns = [*words, *(f"{words[a]} {words[b]}" for a, b in extractor.ngrams.pairs)]
    counts = CountVectorizer(
        analyzer=lambda text: words_of(text) + [" ".join(p) for p in pairwise(words_of(text))],
        vocabulary=columns,
    ).transform(TEXTS)
    counts = counts.toarray()
    if extractor.ngrams.idf is None:
        return counts / np.sqrt([[len(words_of(text))] for text in TEXTS])
    return normalize((counts > 0) * (1 + np.log(counts.clip(1))) * extractor.ngrams.idf)


def doc2vec_and_lexicon(extractor, text):
    ids = [extractor.vocabulary.words.index(word) for word in words_of(text)]
    doc2vec = extractor.doc2vec
    vector = np.average(doc2vec.vectors[ids].astype(float), axis=0, weights=doc2vec.weights[ids])
    counts = extractor.word_classes[ids].sum(axis=0)
    counts[COUNTED.index("uppercase")] = text.split().count("SO")
    counts[COUNTED.index("elongation")] = text.split().count("baaad") + text.split().count("!!!")
    words = sum(word.isalpha() for word in text.split())
    return [*vector, *counts, *np.minimum(counts / words, 1)]


@pytest.mark.parametrize("tf_idf", [False, True])
def test_the_kernel_and_training_both_give_the_linear_model(tf_idf):
    bundle = random_bundle(tf_idf=tf_idf)
    extractor, layer = bundle.extractor, bundle.last_layer
    dense = np.array([doc2vec_and_lexicon(extractor, text) for text in TEXTS])
    expected = ngram_values(extractor) @ layer.ngrams + layer.bias
    expected += dense @ np.vstack([layer.doc2vec, layer.lexicon])

    scores = Classifier(bundle).score(TEXTS)
    served = logit([scores.very_negative, scores.very_positive]).T
    np.testing.assert_allclose(served, expected, atol=1e-4)
    np.testing.assert_allclose(extract(extractor, TEXTS).logits(layer), expected, atol=1e-4)


def test_a_label_follows_the_thresholds_and_then_the_higher_probability():
    model = Classifier(random_bundle(seed=3))
    scores = model.score(random_texts(2000, longest=12))
    both = np.array([scores.very_negative, scores.very_positive]).T
    passed = both >= model.thresholds
    assert set(passed.sum(axis=1)) == {0, 1, 2}
    expected = np.where(passed.any(axis=1), (both * passed).argmax(axis=1), 2)
    assert scores.codes.tolist() == expected.tolist()


def test_a_score_is_the_same_in_any_block_of_any_batch():
    model, rng = Classifier.load(), np.random.default_rng(0)
    sentences = [
        "The charger caught fire, and SUPPORT never answered!!! ",
        "Das Gerät ist nach zwei Tagen kaputt gegangen. ",
        "Très bon produit, je le recommande. ",
        "Het is helemaal kapot en niemand helpt mij. ",
        "Zxqv ",
        "",
    ]
    # Enough short ones to fill a block's texts, and long ones to fill its tokens or be refused.
    times = [*rng.integers(1, 3, 700), *rng.integers(1, 2500, 30)]
    texts = [sentences[rng.integers(len(sentences))] * each for each in times]
    together = model.score(texts, explain=True).to_arrow().to_pylist()
    assert {row["reason"] for row in together} >= {None, "empty", "too_long", "other_language"}
    alone = {
        text: model.score([text], explain=True).to_arrow().to_pylist()[0] for text in set(texts)
    }
    assert together == [alone[text] for text in texts]


def test_every_alert_has_evidence():
    negations, opinions = ["nobody", "never", "no", "cant", "this"], ["loves", "better", "manager"]
    texts = list(map(" ".join, product([*negations, *opinions], repeat=3)))
    scores = Classifier.load().score(texts, explain=True)
    alerts = np.flatnonzero(scores.extreme)
    assert len(alerts) > 30
    assert [texts[row] for row in alerts if not scores.evidence([row])[0]] == []
