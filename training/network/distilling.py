"""The served network: a student of several others, as one alone is noisier than their mean."""

import numpy as np
from scipy.special import expit

from fervor.bundle import Network
from fervor.features import WIDTH
from fervor.vocabulary import Vocabulary
from training.corpus import Corpus, join
from training.network.fitting import Fitted, Plan, fit, predict, untrained
from training.network.folding import fold
from training.network.model import CUTS, EMBEDDING_SIZE
from training.network.pretrained import word_embeddings
from training.network.synthetic import Patterns
from training.progress import step

# A teacher is never served, so it may be wider than the kernel allows. Unlike ones err apart.
TEACHER_SHAPES = [(96, 3), (192, 3), (96, 5), (128, 5)]  # embedding size, and width in words
TEACHER, STUDENT = Plan(epochs=2, word_dropout=0.1), Plan(epochs=3, word_dropout=0.05)
TEACHERS_SHARE = 0.75  # of the student's targets; the rest is the reviews' own stars
SYNTHETIC_SHARE = 0.025  # for each real review


def train_network(
    vocabulary: Vocabulary, corpus: Corpus, rng: np.random.Generator
) -> tuple[Network, np.ndarray]:
    """The network's tables, and the directions in its outputs that answer each cut."""
    with step("Encoding the words with MiniLM"):
        pretrained = word_embeddings(vocabulary.words, max(TEACHER_SHAPES)[0])

    def network(plan: Plan, size: int, width: int, corpus: Corpus, targets: np.ndarray) -> Fitted:
        start = untrained(pretrained[:, :size], width, len(corpus.names), rng)
        return learn(start, plan, vocabulary, corpus, targets, rng)

    teachers = (network(TEACHER, *shape, corpus, cuts(corpus)) for shape in TEACHER_SHAPES)
    tokens = vocabulary.encode(corpus.texts)
    taught = np.mean([expit(predict(each, tokens, corpus.sources)) for each in teachers], axis=0)
    taught = TEACHERS_SHARE * taught + (1 - TEACHERS_SHARE) * cuts(corpus)
    synthetic = Patterns("en", rng).reviews(int(SYNTHETIC_SHARE * len(corpus)))
    corpus, targets = join([corpus, synthetic]), np.vstack([taught, cuts(synthetic)])
    student = network(STUDENT, EMBEDDING_SIZE, WIDTH, corpus, targets)
    embeddings = student.embeddings(np.arange(len(vocabulary) + 1))
    return fold(student.weights, np.asarray(embeddings)), np.asarray(student.weights["cuts"])


def learn(
    start: Fitted,
    plan: Plan,
    vocabulary: Vocabulary,
    corpus: Corpus,
    targets: np.ndarray,
    rng: np.random.Generator,
) -> Fitted:
    """Each epoch keeps other reviews' titles."""
    epochs = [vocabulary.encode(corpus.with_some_titles(rng)) for _ in range(plan.epochs)]
    return fit(start, plan, epochs, targets, corpus.sources, rng)


def cuts(corpus: Corpus) -> np.ndarray:
    """[review, cut]: whether it has more than one star, more than two, and so on."""
    return (corpus.stars[:, None] > np.arange(1, CUTS + 1)).astype(np.float32)
