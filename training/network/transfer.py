"""Networks for new vocabularies, which start from one that is trained, and share their layers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import jax
import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import strip_accents_unicode
from sklearn.linear_model import LogisticRegression

from fervor.bundle import Extractor, Network
from fervor.features import UNKNOWN, dense_features
from fervor.vocabulary import Tokens, Vocabulary, end_to_end
from training.corpus import Corpus, join
from training.network.distilling import cuts
from training.network.fitting import Fitted, Plan, fit, predict
from training.network.folding import fold, unfold
from training.network.model import CUTS

_STEM = 5  # letters, which inflections have in common, and many words of related languages


Student = tuple[Network, np.ndarray]  # the tables, and the directions that answer each cut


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


class Task(NamedTuple):
    """What one language's network learns."""

    vocabulary: Vocabulary
    links: sparse.csr_array  # [word, the teacher's word]: shares that sum to 1
    corpus: Corpus
    targets: np.ndarray  # [review, cut]
    source_bias: np.ndarray  # [source, cut], to start from


def transfer(
    teacher: Teacher, tasks: Sequence[Task], plan: Plan, rng: np.random.Generator
) -> list[Student]:
    """A network for each task."""
    fitted = _learn(teacher, tasks, plan, rng)
    edge, directions = len(fitted.parts) - 1, np.asarray(fitted.weights["cuts"])
    return [
        (fold(fitted.weights, np.asarray(fitted.embeddings(np.append(ids, edge)))), directions)
        for ids in _joint_ids(tasks)
    ]


def answers(
    teacher: Teacher, tasks: Sequence[Task], plan: Plan, rng: np.random.Generator
) -> list[np.ndarray]:
    """For each task, what a network trained on them all gives for its reviews and cuts."""
    fitted = _learn(teacher, tasks, plan, rng)
    tokens = _joint_tokens(tasks, [task.corpus.texts for task in tasks])
    found = expit(predict(fitted, tokens, join([task.corpus for task in tasks]).sources))
    return np.split(found, np.cumsum([len(task.corpus) for task in tasks])[:-1])


def _learn(teacher: Teacher, tasks: Sequence[Task], plan: Plan, rng: np.random.Generator) -> Fitted:
    epochs = [
        _joint_tokens(tasks, [task.corpus.with_some_titles(rng) for task in tasks])
        for _ in range(plan.epochs)
    ]
    targets = np.vstack([task.targets for task in tasks])
    sources = join([task.corpus for task in tasks]).sources
    return fit(_start(teacher, tasks), plan, epochs, targets, sources, rng)


def _start(teacher: Teacher, tasks: Sequence[Task]) -> Fitted:
    """A word has three rows: its own, its stem's, and that of the teacher's likest word."""
    assert teacher.extractor.network
    weights, taught = unfold(teacher.extractor.network)
    weights |= {"cuts": teacher.cuts, "cut_bias": np.zeros(CUTS)}
    weights["source_bias"] = np.vstack([task.source_bias for task in tasks])
    links = sparse.vstack([task.links for task in tasks], "csr")
    own = np.vstack([links @ taught[:-1], taught[-1]])
    stems = [
        strip_accents_unicode(word)[:_STEM] for task in tasks for word in task.vocabulary.words
    ]
    _, stem_of = np.unique([*stems, " "], return_inverse=True)
    likest = np.append(links.argmax(axis=1), len(taught) - 1)
    parts = np.column_stack(
        [np.arange(len(own)), len(own) + stem_of, len(own) + stem_of.max() + 1 + likest]
    )
    rows = np.pad(own, ((0, parts.max() + 1 - len(own)), (0, 0)))
    return Fitted(*jax.tree.map(jax.numpy.asarray, (weights, rows, parts)))


def _joint_ids(tasks: Sequence[Task]) -> list[np.ndarray]:
    """Each vocabulary's ids in all of them end to end. They have one unknown word."""
    sizes = [len(task.vocabulary) for task in tasks]
    return [
        np.append(UNKNOWN, ids[1:])
        for ids in np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    ]


def _joint_tokens(tasks: Sequence[Task], texts: Sequence[Sequence[str]]) -> Tokens:
    each = [task.vocabulary.encode(own) for task, own in zip(tasks, texts, strict=True)]
    joint = zip(_joint_ids(tasks), each, strict=True)
    return end_to_end([replace(tokens, ids=ids[tokens.ids]) for ids, tokens in joint])
