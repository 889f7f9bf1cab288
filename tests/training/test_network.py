from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from fervor import storage
from fervor.bundle import Doc2Vec, Ngrams
from tests.support import needs, rated
from tests.support.models import random_bundle, random_texts
from training.corpus import Corpus, join
from training.evaluation.metrics import average_precision
from training.features import extract
from training.network.batches import batches
from training.network.synthetic import Patterns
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
    from training.network.fitting import Plan, fit, predict, untrained

    rng, corpus = np.random.default_rng(0), Corpus.of(*rated.invented(600))
    vocabulary = build_vocabulary(corpus.texts)
    tokens, targets = vocabulary.encode(corpus.texts), corpus.stars[:, None] > np.arange(1, 5)
    targets = np.where(rng.random(targets.shape) < 0.1, np.nan, targets)  # unknown ones are skipped
    start = untrained(rng.normal(0, 0.5, (len(vocabulary), 16)), 5, 1, rng)
    fitted = fit(start, Plan(15, 0.1), [tokens] * 15, targets, corpus.sources, rng)
    answers = predict(fitted, tokens, corpus.sources)
    assert average_precision(corpus.stars == 1, -answers[:, 0]) > 0.8
    assert average_precision(corpus.stars == 5, answers[:, 3]) > 0.8


def test_students_start_with_their_teachers_answers_under_other_ids(with_jax):
    from training.network.fitting import Plan
    from training.network.transfer import Task, Teacher, transfer

    corpus = Corpus.of(*rated.invented(300))
    extractor = storage.load()[0].first.extractor
    teacher, known = Teacher.of(extractor, corpus), extractor.vocabulary.words

    def task(corpus):
        vocabulary = build_vocabulary(corpus.texts, min_count=1)
        same = [known.index(word) if word in known else 0 for word in vocabulary.words]
        links = sparse.eye_array(len(known), format="csr")[same]
        return Task(vocabulary, links, corpus, teacher.probabilities(corpus), teacher.source_bias)

    tasks = [task(corpus.sample(20, seed=0)), task(corpus)]
    still = Plan(1, word_dropout=0, rate=0, embedding_rate=0)
    _, (network, _) = transfer(teacher, tasks, still, np.random.default_rng(0))
    words = len(tasks[1].vocabulary)
    student = replace(
        extractor,
        vocabulary=tasks[1].vocabulary,
        word_classes=extractor.word_classes[:words],
        ngrams=Ngrams(np.array([[1, 2]], np.int32)),
        doc2vec=Doc2Vec(np.zeros((words, 100), np.float16), np.ones(words, np.float32)),
        network=network,
    )
    expected, found = (extract(each, corpus.texts).network for each in (extractor, student))
    assert np.abs(found - expected).mean() < 0.05 * expected.std()


def test_batches_hold_every_text_once():
    texts = ["", "it " * 5000, *random_texts(600, longest=200)]
    vocabulary = random_bundle().extractor.vocabulary
    rng, order = np.random.default_rng(0), np.arange(len(texts))
    rows = np.concatenate(
        [b.rows for b in batches(vocabulary.encode(texts), order, len(vocabulary), rng)]
    )
    assert rows[rows >= 0].tolist() == order.tolist()


@pytest.mark.parametrize("language", ["en", "de", "es", "fr", "it"])
def test_synthetic_reviews_have_every_slot_filled_and_every_star(language):
    patterns = Patterns(language, np.random.default_rng(0))
    sarcasm = patterns.sarcasm(200, Corpus.of(["Bad. The lid came off on the first day."], [1]))
    assert all("The lid came off" in text for text in sarcasm.texts)
    sincere = patterns.sincerity(20, Corpus.of(["Good. The lid still fits after a year."], [5]))
    assert set(sincere.stars) == {5} and all("still fits" in text for text in sincere.texts)
    corpus = join([patterns.reviews(5000), sarcasm])
    assert not [text for text in corpus.texts if "<" in text or "\n" in text]
    assert set(corpus.stars) == {1, 2, 3, 4, 5}
