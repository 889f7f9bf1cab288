import numpy as np
import pytest

from tests.support import needs, rated
from tests.support.models import random_bundle, random_texts
from training.corpus import Corpus
from training.evaluation.metrics import average_precision
from training.features import extract
from training.network.batches import batches
from training.network.synthetic import synthetic_reviews
from training.vocabulary import build_vocabulary


@pytest.fixture
def with_jax():
    needs.package("jax")


def test_the_kernel_gives_what_jax_gives(with_jax):
    from training.network import folding, model

    rng, texts = np.random.default_rng(0), random_texts(100, seed=2)
    words = len(random_bundle().extractor.vocabulary)
    embeddings = rng.normal(0, 0.5, (words + 1, 16))
    weights = model.initial_weights(16, 3, 1, rng)
    weights = {name: w + rng.normal(0, 0.05, w.shape) for name, w in weights.items()}
    extractor = random_bundle(network=folding.fold(weights, embeddings)).extractor

    (batch,) = batches(extractor.vocabulary.encode(texts), np.arange(100), words, rng)
    expected = model.outputs(weights, embeddings[batch.words], batch)[:100]
    assert expected.std() > 0.3
    np.testing.assert_allclose(extract(extractor, texts).network, expected, atol=0.03)


def test_a_network_learns_to_tell_the_ends(with_jax):
    from training.network.fitting import Plan, fit, predict

    rng, corpus = np.random.default_rng(0), Corpus.of(*rated.invented(600))
    vocabulary = build_vocabulary(corpus.texts)
    tokens, targets = vocabulary.encode(corpus.texts), corpus.stars[:, None] > np.arange(1, 5)
    embeddings = rng.normal(0, 0.5, (len(vocabulary), 16))
    fitted = fit(Plan(16, 5, 15, 0.1), [tokens] * 15, targets, corpus.sources, embeddings, rng)
    answers = predict(fitted, tokens, corpus.sources)
    assert average_precision(corpus.stars == 1, -answers[:, 0]) > 0.8
    assert average_precision(corpus.stars == 5, answers[:, 3]) > 0.8


def test_batches_hold_every_text_once():
    texts = ["", "it " * 5000, *random_texts(600, longest=200)]
    vocabulary = random_bundle().extractor.vocabulary
    rng, order = np.random.default_rng(0), np.arange(len(texts))
    rows = np.concatenate(
        [b.rows for b in batches(vocabulary.encode(texts), order, len(vocabulary), rng)]
    )
    assert rows[rows >= 0].tolist() == order.tolist()


def test_synthetic_reviews_have_every_slot_filled_and_every_star():
    corpus = synthetic_reviews(2000, np.random.default_rng(0))
    assert not [text for text in corpus.texts if "<" in text or "\n" in text]
    assert set(corpus.stars) == {1, 2, 3, 4, 5}
