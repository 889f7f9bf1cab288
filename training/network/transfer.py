"""Networks for new vocabularies, which start from one that is trained, and share their layers."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import strip_accents_unicode
from sklearn.linear_model import LogisticRegression

from fervor.bundle import Extractor, Network
from fervor.features import UNKNOWN, dense_features
from fervor.vocabulary import Tokens, Vocabulary
from training.corpus import Corpus, join
from training.network.distilling import cuts
from training.network.fitting import Fitted, Plan, fit, predict
from training.network.folding import fold, unfold
from training.network.model import CUTS

_STEM = 5  # letters, which inflections have in common, and many words of related languages


class Teacher(NamedTuple):
    """A served network, and the layer that answers the cuts from its outputs."""

    extractor: Extractor
    cuts: np.ndarray  # [output, cut]
    source_bias: np.ndarray  # [source, cut]

    @classmethod
    def of(cls, extractor: Extractor, corpus: Corpus) -> "Teacher":
        outputs = dense_features(extractor, corpus.texts).network
        both = np.hstack([outputs, np.eye(len(corpus.names))[corpus.sources]])
        regression = LogisticRegression(solver="newton-cholesky", fit_intercept=False)
        weights = np.transpose([regression.fit(both, cut).coef_[0] for cut in cuts(corpus).T])
        return cls(extractor, *np.split(weights, [outputs.shape[1]]))

    def probabilities(self, corpus: Corpus) -> np.ndarray:
        """[review, cut], for reviews of the sources that it was made with."""
        outputs = dense_features(self.extractor, corpus.texts).network
        return expit(outputs @ self.cuts + self.source_bias[corpus.sources]).astype(np.float32)


class Course(NamedTuple):
    """What one language's network learns."""

    vocabulary: Vocabulary
    links: sparse.csr_array  # [word, the teacher's word]: shares that sum to 1
    corpus: Corpus
    targets: np.ndarray  # [review, cut]
    source_bias: np.ndarray  # [source, cut], to start from


def transfer(
    teacher: Teacher, courses: Sequence[Course], plan: Plan, rng: np.random.Generator
) -> list[tuple[Network, np.ndarray]]:
    """For each course, the network's tables and the directions that answer each cut."""
    fitted = _learn(teacher, courses, plan, rng)
    edge, directions = len(fitted.parts) - 1, np.asarray(fitted.weights["cuts"])
    return [
        (fold(fitted.weights, np.asarray(fitted.embeddings(np.append(ids, edge)))), directions)
        for ids in _joint_ids(courses)
    ]


def answers(
    teacher: Teacher, courses: Sequence[Course], plan: Plan, rng: np.random.Generator
) -> list[np.ndarray]:
    """For each course, what a network that has taken them all gives for its reviews and cuts."""
    fitted = _learn(teacher, courses, plan, rng)
    tokens = _joint_tokens(courses, [course.corpus.texts for course in courses])
    found = expit(predict(fitted, tokens, join([course.corpus for course in courses]).sources))
    return np.split(found, np.cumsum([len(course.corpus) for course in courses])[:-1])


def _learn(
    teacher: Teacher, courses: Sequence[Course], plan: Plan, rng: np.random.Generator
) -> Fitted:
    epochs = [
        _joint_tokens(courses, [course.corpus.with_some_titles(rng) for course in courses])
        for _ in range(plan.epochs)
    ]
    targets = np.vstack([course.targets for course in courses])
    sources = join([course.corpus for course in courses]).sources
    return fit(_start(teacher, courses), plan, epochs, targets, sources, rng)


def _start(teacher: Teacher, courses: Sequence[Course]) -> Fitted:
    """A word has three rows: its own, its stem's, and that of the teacher's likest word."""
    assert teacher.extractor.network
    weights, taught = unfold(teacher.extractor.network)
    weights |= {"cuts": teacher.cuts, "cut_bias": np.zeros(CUTS)}
    weights["source_bias"] = np.vstack([course.source_bias for course in courses])
    links = sparse.vstack([course.links for course in courses], "csr")
    own = np.vstack([links @ taught[:-1], taught[-1]])
    stems = [
        strip_accents_unicode(word)[:_STEM]
        for course in courses
        for word in course.vocabulary.words
    ]
    _, stem_of = np.unique([*stems, " "], return_inverse=True)
    likest = np.append(links.argmax(axis=1), len(taught) - 1)
    parts = np.column_stack(
        [np.arange(len(own)), len(own) + stem_of, len(own) + stem_of.max() + 1 + likest]
    )
    rows = np.pad(own, ((0, parts.max() + 1 - len(own)), (0, 0)))
    return Fitted(*jax.tree.map(jax.numpy.asarray, (weights, rows, parts)))


def _joint_ids(courses: Sequence[Course]) -> list[np.ndarray]:
    """Each vocabulary's ids in all of them end to end. They have one unknown word."""
    sizes = [len(course.vocabulary) for course in courses]
    return [
        np.append(UNKNOWN, ids[1:])
        for ids in np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    ]


def _joint_tokens(courses: Sequence[Course], texts: Sequence[Sequence[str]]) -> Tokens:
    each = [course.vocabulary.encode(own) for course, own in zip(courses, texts, strict=True)]
    ids = [joint[tokens.ids] for joint, tokens in zip(_joint_ids(courses), each, strict=True)]
    return Tokens(
        np.concatenate(ids).astype(np.int32),
        np.concatenate([tokens.shapes for tokens in each]),
        np.cumsum(np.concatenate([[0], *(tokens.lengths for tokens in each)])),
    )
