"""The served network: a student of several others, as one alone is noisier than their mean."""

import numpy as np
from scipy.special import expit

from fervor.bundle import Network
from fervor.features import WIDTH
from fervor.vocabulary import Vocabulary
from training.corpus import Corpus, join
from training.network.fitting import Fitted, Plan, fit, predict
from training.network.folding import fold
from training.network.model import CUTS
from training.network.pretrained import word_embeddings
from training.network.synthetic import synthetic_reviews
from training.progress import step

# A teacher is never served, so it may be wider than the kernel allows. Unlike ones err apart.
TEACHERS = [Plan(size, width, 2, 0.1) for size, width in [(96, 3), (192, 3), (96, 5), (128, 5)]]
STUDENT = Plan(embedding_size=128, width=WIDTH, epochs=3, word_dropout=0.05)
TEACHERS_SHARE = 0.75  # of the student's targets; the rest is the reviews' own stars
SYNTHETIC_SHARE = 0.025  # for each real review


def train_network(
    vocabulary: Vocabulary, corpus: Corpus, rng: np.random.Generator
) -> tuple[Network, np.ndarray]:
    """The network's tables, and the directions in its outputs that answer each cut."""
    with step("Encoding the words with MiniLM"):
        size = max(plan.embedding_size for plan in [*TEACHERS, STUDENT])
        pretrained = word_embeddings(vocabulary.words, size)
    *of_teachers, of_student = rng.spawn(len(TEACHERS) + 1)
    probabilities = [
        _teacher_probabilities(plan, vocabulary, corpus, pretrained, own)
        for plan, own in zip(TEACHERS, of_teachers, strict=True)
    ]
    taught = TEACHERS_SHARE * np.mean(probabilities, axis=0) + (1 - TEACHERS_SHARE) * _cuts(corpus)
    synthetic = synthetic_reviews(int(SYNTHETIC_SHARE * len(corpus)), of_student)
    corpus, targets = join([corpus, synthetic]), np.vstack([taught, _cuts(synthetic)])
    weights, embeddings = _learn(STUDENT, vocabulary, corpus, targets, pretrained, of_student)
    return fold(weights, np.asarray(embeddings)), np.asarray(weights["cuts"])


def _teacher_probabilities(
    plan: Plan,
    vocabulary: Vocabulary,
    corpus: Corpus,
    pretrained: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """A teacher's probabilities for the reviews, titles and all."""
    teacher = _learn(plan, vocabulary, corpus, _cuts(corpus), pretrained, rng)
    return expit(predict(teacher, vocabulary.encode(corpus.texts), corpus.sources))


def _learn(
    plan: Plan,
    vocabulary: Vocabulary,
    corpus: Corpus,
    targets: np.ndarray,
    pretrained: np.ndarray,
    rng: np.random.Generator,
) -> Fitted:
    epochs = [vocabulary.encode(corpus.with_some_titles(rng)) for _ in range(plan.epochs)]
    return fit(plan, epochs, targets, corpus.sources, pretrained, rng)


def _cuts(corpus: Corpus) -> np.ndarray:
    return (corpus.stars[:, None] > np.arange(1, CUTS + 1)).astype(np.float32)
