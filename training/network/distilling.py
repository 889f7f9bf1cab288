"""The served network: a student of several others, as one alone is noisier than their mean."""

import numpy as np
from scipy.special import expit

from fervor.bundle import Network
from fervor.vocabulary import Vocabulary
from training.corpus import Corpus, join
from training.network.fitting import Fitted, fit, predict
from training.network.folding import fold
from training.network.lessons import lessons
from training.network.model import CUTS
from training.network.pretrained import word_embeddings
from training.progress import step
from training.titles import with_some_titles

EMBEDDING_SIZE, EMBEDDING_SPREAD = 96, 0.5
TEACHERS, TEACHER_EPOCHS, STUDENT_EPOCHS = 4, 2, 3
TEACHERS_SHARE = 0.75  # of the student's targets; the rest is the reviews' own stars
LESSONS = 0.025  # for each real review


def train_network(
    vocabulary: Vocabulary, corpus: Corpus, rng: np.random.Generator
) -> tuple[Network, np.ndarray]:
    """The network's tables, and the directions in its outputs that answer each cut."""
    with step("Encoding the words with MiniLM"):
        embeddings = word_embeddings(vocabulary.words, EMBEDDING_SIZE) * EMBEDDING_SPREAD
    made_up = lessons(int(LESSONS * len(corpus)), rng)
    corpus = join([corpus, made_up])
    stars = (corpus.stars[:, None] > np.arange(1, CUTS + 1)).astype(np.float32)

    def learn(targets: np.ndarray, epochs: int) -> Fitted:
        views = [vocabulary.encode(with_some_titles(corpus, rng)) for _ in range(epochs)]
        return fit(views, targets, corpus.sources, embeddings, rng)

    whole, targets = vocabulary.encode(corpus.texts), stars * (1 - TEACHERS_SHARE)
    for _ in range(TEACHERS):
        answers = predict(learn(stars, TEACHER_EPOCHS), whole, corpus.sources)
        targets += expit(answers) * TEACHERS_SHARE / TEACHERS
    weights, learned = learn(targets, STUDENT_EPOCHS)
    return fold(weights, np.asarray(learned)), np.asarray(weights["cuts"])
