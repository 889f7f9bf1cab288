"""What each language's network learns from: real reviews, and ones carried over from English."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from training.bundled.language import Language
from training.bundled.translating import Translator, is_faithful
from training.corpus import Corpus, join
from training.lexicon import votes
from training.network.distilling import TEACHERS_SHARE, cuts
from training.network.model import CUTS
from training.network.synthetic import SHORT_SENTENCE
from training.network.transfer import Task, Teacher
from training.recipes.default import Draft

MOST_OF_A_KIND = 6000  # reviews of one source with the same stars
LONGEST_PARAPHRASE = 500  # characters
TELLING_SHARE = 0.2  # of the 2,000 commonest words
PLAIN_STARS = np.array([1, 2, 4, 2, 1])
_MOST_DOUBT = np.array([0.55, 0.15, 0.05, 0.02], np.float32)  # at the nearest cut, and further off


class Dataset(NamedTuple):
    corpus: Corpus
    targets: np.ndarray  # [review, cut]
    source_bias: np.ndarray  # [source, cut]


def task(language: Language, datasets: Sequence[Dataset]) -> Task:
    corpora, targets, biases = zip(*datasets, strict=True)
    return Task(
        language.vocabulary, language.links, join(corpora), np.vstack(targets), np.vstack(biases)
    )


def rated(corpus: Corpus, teacher: Teacher) -> Dataset:
    """Reviews that the teacher cannot read, with their own stars."""
    usual = teacher.source_bias.mean(axis=0)
    return Dataset(corpus, cuts(corpus), np.tile(usual, (len(corpus.names), 1)))


def translated(code: str, english: Corpus, teacher: Teacher) -> Dataset:
    texts = Translator().translate(english.texts, code)
    faithful = np.array(list(map(is_faithful, texts)))
    return _carried_over(english.take(faithful), list(compress(texts, faithful)), teacher)


def _carried_over(english: Corpus, texts: list[str], teacher: Teacher) -> Dataset:
    """`texts` are the English reviews in another language."""
    targets = TEACHERS_SHARE * teacher.probabilities(english) + (1 - TEACHERS_SHARE) * cuts(english)
    return Dataset(replace(english, texts=texts), targets, teacher.source_bias)


def paraphrased(
    language: Language, english: Corpus, count: int, teacher: Teacher, rng: np.random.Generator
) -> Dataset:
    """Of short reviews, drawn so that small sources and rare stars get more than their share."""
    texts = english.with_some_titles(rng)
    english = replace(english, texts=texts, title_lengths=0 * english.title_lengths)
    english = english.take(np.array([len(text) < LONGEST_PARAPHRASE for text in texts]))
    chances = _of_a_kind(english) ** -0.3 * np.bincount(english.stars)[english.stars] ** -0.6
    english = english.take(rng.choice(len(english), count, False, chances / chances.sum()))
    return _carried_over(english, language.paraphrase(english.texts), teacher)


def with_made_up(dataset: Dataset, made_up: Sequence[Corpus], rng: np.random.Generator) -> Dataset:
    """Spread among the dataset's sources: a bias of their own would take up what they teach.

    Their targets are NaN, until `settled` gives them an ensemble's.
    """
    real, more = dataset.corpus, join(made_up)
    sources = np.append(real.sources, rng.choice(real.sources, len(more)))
    both = replace(join([real, more]), sources=sources, names=real.names, scales=real.scales)
    return Dataset(both, np.vstack([dataset.targets, np.nan * cuts(more)]), dataset.source_bias)


def settled(task: Task, answers: np.ndarray, share: float) -> Task:
    """With an ensemble's answers as a `share` of its targets, and as all of any that are NaN."""
    mixed = share * answers + (1 - share) * task.targets
    targets = np.where(np.isnan(mixed), _nudged(answers, task.corpus.stars), mixed)
    return task._replace(targets=targets)


def _nudged(answers: np.ndarray, stars: np.ndarray) -> np.ndarray:
    """[review, cut] answers for made-up reviews, moved only as far as their stars require.

    Taken as certain, made-up stars blur what parts one star from two in real reviews.
    """
    distances = stars[:, None] - np.arange(1.5, CUTS + 1)
    doubt = _MOST_DOUBT[np.abs(distances).astype(int)]
    return np.where(distances > 0, np.maximum(answers, 1 - doubt), np.minimum(answers, doubt))


def plain_sentences(corpus: Corpus, draft: Draft, count: int, rng: np.random.Generator) -> Corpus:
    """Sentences with no telling word, each with its review's stars, few of which are extreme.

    Most short reviews have five stars, so without these a bare fact would read as praise.
    """
    long = corpus.take(np.array([len(text) > 200 for text in corpus.texts])).sample(150_000, seed=0)
    found = [SHORT_SENTENCE.findall(text) for text in long.texts]
    texts, stars = list(chain(*found)), long.stars.repeat(list(map(len, found)))
    vocabulary = draft.extractor.vocabulary
    weights = np.abs(draft.directions["ngrams"][: len(vocabulary)] @ [-1, 1])
    is_telling = weights > np.quantile(weights[:2000], 1 - TELLING_SHARE)
    tokens = vocabulary.encode(texts)
    rows = np.flatnonzero(votes(is_telling[:, None], tokens)[:, 0] == 0)
    chances = PLAIN_STARS[stars[rows] - 1] / np.bincount(stars[rows])[stars[rows]]
    rows = rng.choice(rows, count, p=chances / chances.sum())
    return Corpus.of([texts[row] for row in rows], stars[rows])


def thinned(corpus: Corpus, rng: np.random.Generator) -> Corpus:
    """So that one shop's five-star reviews are not a third of a language."""
    return corpus.take(rng.random(len(corpus)) < MOST_OF_A_KIND / _of_a_kind(corpus))


def _of_a_kind(corpus: Corpus) -> np.ndarray:
    """For each review, how many have its source and its stars."""
    kinds = corpus.sources * 6 + corpus.stars
    return np.bincount(kinds)[kinds]
