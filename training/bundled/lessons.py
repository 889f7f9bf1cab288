"""What each language's network learns from: real reviews, and ones carried over from English."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from training.bundled.language import Language
from training.bundled.translating import Translator, is_faithful
from training.corpus import Corpus, join
from training.network.distilling import TEACHERS_SHARE, cuts
from training.network.synthetic import synthetic_reviews
from training.network.transfer import Course, Teacher

MOST_OF_A_KIND = 6000  # reviews of one source with the same stars
LONGEST_PARAPHRASE = 500  # characters


class Lesson(NamedTuple):
    corpus: Corpus
    targets: np.ndarray  # [review, cut]
    source_bias: np.ndarray  # [source, cut]


def course(language: Language, lessons: Sequence[Lesson]) -> Course:
    corpora, targets, biases = zip(*lessons, strict=True)
    return Course(
        language.vocabulary, language.links, join(corpora), np.vstack(targets), np.vstack(biases)
    )


def rated(corpus: Corpus, teacher: Teacher) -> Lesson:
    """Reviews that the teacher cannot read, with their own stars."""
    usual = teacher.source_bias.mean(axis=0)
    return Lesson(corpus, cuts(corpus), np.tile(usual, (len(corpus.names), 1)))


def synthetic(language: Language, count: int, teacher: Teacher, rng: np.random.Generator) -> Lesson:
    return rated(synthetic_reviews(count, rng, language.code), teacher)


def recalled(english: Corpus, teacher: Teacher) -> Lesson:
    """The teacher's own answers, which keep a student from forgetting."""
    return Lesson(english, teacher.probabilities(english), teacher.source_bias)


def translated(code: str, english: Corpus, teacher: Teacher) -> Lesson:
    texts = Translator().translate(english.texts, code)
    faithful = np.array(list(map(is_faithful, texts)))
    return _carried_over(english.take(faithful), list(compress(texts, faithful)), teacher)


def _carried_over(english: Corpus, texts: list[str], teacher: Teacher) -> Lesson:
    """`texts` are the English reviews in another language."""
    targets = TEACHERS_SHARE * teacher.probabilities(english) + (1 - TEACHERS_SHARE) * cuts(english)
    return Lesson(replace(english, texts=texts), targets, teacher.source_bias)


def paraphrased(
    language: Language, english: Corpus, count: int, teacher: Teacher, rng: np.random.Generator
) -> Lesson:
    """Of short reviews, drawn so that small sources and rare stars get more than their share."""
    texts = english.with_some_titles(rng)
    english = replace(english, texts=texts, title_lengths=0 * english.title_lengths)
    english = english.take(np.array([len(text) < LONGEST_PARAPHRASE for text in texts]))
    chances = _of_a_kind(english) ** -0.3 * np.bincount(english.stars)[english.stars] ** -0.6
    english = english.take(rng.choice(len(english), count, False, chances / chances.sum()))
    return _carried_over(english, language.paraphrase(english.texts), teacher)


def thinned(corpus: Corpus, rng: np.random.Generator) -> Corpus:
    """So that one shop's five-star reviews are not a third of a language."""
    return corpus.take(rng.random(len(corpus)) < MOST_OF_A_KIND / _of_a_kind(corpus))


def _of_a_kind(corpus: Corpus) -> np.ndarray:
    """For each review, how many have its source and its stars."""
    kinds = corpus.sources * 6 + corpus.stars
    return np.bincount(kinds)[kinds]
