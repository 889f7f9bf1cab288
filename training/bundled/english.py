"""English's network: the teacher's, trained on as the student of itself and of several new ones."""

from collections.abc import Sequence

import numpy as np
from gensim.models import Word2Vec
from scipy.special import expit
from sklearn.preprocessing import normalize

from training.bundled import datasets
from training.bundled.language import Language
from training.corpus import Corpus
from training.doc2vec import as_words
from training.network.distilling import TEACHER, cuts, learn
from training.network.fitting import Fitted, Plan, predict, untrained
from training.network.pretrained import word_embeddings
from training.network.transfer import Student, Teacher, transfer

WIDTHS = (3, 5, 3)  # of the new networks' convolutions
STUDENT = Plan(2, word_dropout=0.04, rate=0.001, embedding_rate=0.15, trusted_count=10_000)
TEACHERS_WEIGHT = 0.3  # in the mean; it is itself the student of four
ENSEMBLES_SHARE = 0.9  # of the student's targets; the rest is the reviews' own stars
_SIZE = 96  # of each half of an embedding
_READ_BY_WORD2VEC = 350_000  # reviews


def embeddings(language: Language, corpus: Corpus) -> np.ndarray:
    """What each word means to MiniLM, beside how reviewers use it."""
    tokens = language.vocabulary.encode(corpus.sample(_READ_BY_WORD2VEC, seed=0).texts)
    found = Word2Vec(
        as_words(np.split(tokens.ids, tokens.offsets[1:-1])),
        vector_size=_SIZE,
        window=3,
        sample=1e-4,
        min_count=1,
        workers=1,
        epochs=2,
        alpha=0.06,
    ).wv
    usage = np.zeros((len(language.vocabulary), _SIZE), np.float32)
    usage[np.array(found.index_to_key, int)] = normalize(found.vectors - found.vectors.mean(axis=0))
    meaning = word_embeddings(language.vocabulary.words, _SIZE)
    return np.hstack([meaning / meaning.std(), usage / usage.std()])


def member(
    language: Language, corpus: Corpus, pretrained: np.ndarray, width: int, rng: np.random.Generator
) -> Fitted:
    """One of the ensemble. Each has its own draw of the common kinds of review."""
    corpus = datasets.thinned(corpus, rng)
    start = untrained(pretrained, width, len(corpus.names), rng)
    return learn(start, TEACHER, language.vocabulary, corpus, cuts(corpus), rng)


def student(
    language: Language,
    corpus: Corpus,
    made_up: Sequence[Corpus],
    members: Sequence[Fitted],
    teacher: Teacher,
    rng: np.random.Generator,
) -> list[Student]:
    both = datasets.with_made_up(datasets.rated(corpus, teacher), made_up, rng)
    task = datasets.task(language, [both._replace(source_bias=teacher.source_bias)])
    tokens = language.vocabulary.encode(task.corpus.texts)
    new = np.mean([expit(predict(each, tokens, task.corpus.sources)) for each in members], axis=0)
    answers = TEACHERS_WEIGHT * teacher.probabilities(task.corpus) + (1 - TEACHERS_WEIGHT) * new
    return transfer(teacher, [datasets.settled(task, answers, ENSEMBLES_SHARE)], STUDENT, rng)
