"""VERY-NEG and VERY-POS, by the method of Almatarneh and Gamallo (2018).

A term's weight D is the difference between its mean relative frequency in the extreme rating
categories and in the rest. D is below zero for the most negative terms of VERY-NEG, and above
zero for the most positive terms of VERY-POS.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fervor.errors import FervorError
from fervor.features import WORD
from fervor.vocabulary import Tokens
from training.corpus import Corpus
from training.progress import step
from training.tagging import Term, tag_words
from training.vocabulary import build_vocabulary

CUT = 1e-8  # a term whose D is no further from zero has no polarity
MAX_WORDS = 50_000
MIN_LEXICON_COUNT = 50  # `min_count` for a lexicon that a model is fitted to

Lexicon = dict[Term, float]


class Lexicons(NamedTuple):
    very_negative: Lexicon
    very_positive: Lexicon


class Counts(NamedTuple):
    """One corpus. Column `c` is the rating category `c + 1`."""

    name: str
    terms: Sequence[Term]
    frequencies: np.ndarray  # [terms, categories]
    totals: np.ndarray  # [categories]: words of every kind; 0 for a rating that nobody gave


def word_flags(
    terms: Sequence[Term | None], tokens: Tokens, corpus: Corpus, *, min_count: int = 1
) -> np.ndarray:
    """The lexicons of a corpus, as `flags` for the words that `terms` describes.

    A rare term only mirrors the ratings of the reviews that it came from, and a model fitted to
    the same reviews would trust it too far: `min_count` leaves such terms out.
    """
    counts = list(count_terms(terms, tokens, corpus))
    rare = sum(corpus.frequencies.sum(axis=1) for corpus in counts) < min_count
    for corpus_counts in counts:
        corpus_counts.frequencies[rare] = 0
    return flags(terms, build_lexicons(counts))


def flags(terms: Sequence[Term | None], lexicons: Lexicons) -> np.ndarray:
    """bool [words, 4]: very negative, not very negative, very positive, not very positive."""
    negative, positive = (
        np.array([lexicon.get(term, 0.0) if term else 0.0 for term in terms])
        for lexicon in lexicons
    )
    return np.column_stack([negative < 0, negative > 0, positive > 0, positive < 0])


def votes(word_flags: np.ndarray, tokens: Tokens) -> np.ndarray:
    """int [texts, 4]: how many words of each text have each flag."""
    ones = np.ones(len(tokens.ids), np.int32)
    words = sparse.csr_array((ones, tokens.ids, tokens.offsets), (len(tokens), len(word_flags)))
    return words @ word_flags.astype(np.int32)


def classify(votes: np.ndarray) -> np.ndarray:
    """The paper's classifier, as bool [texts, 2]: one vote for each word, and a tie is extreme."""
    return votes[:, ::2] >= votes[:, 1::2]


def count_reviews(corpus: Corpus, pipeline: str | None) -> Iterator[Counts]:
    """Every review counts, as in the paper, copies too."""
    with step(f"Finding the words of {len(corpus):,} reviews"):
        vocabulary = build_vocabulary(corpus.texts, size=MAX_WORDS, min_count=1)
        tokens = vocabulary.encode(corpus.texts)
    return count_terms(tag_words(vocabulary.words, tokens, pipeline=pipeline), tokens, corpus)


def count_terms(terms: Sequence[Term | None], tokens: Tokens, corpus: Corpus) -> Iterator[Counts]:
    """Each source of the corpus on its own. `terms` has the term of each word of `tokens`."""
    distinct = sorted({term for term in terms if term})
    row_of = {term: row for row, term in enumerate(distinct)}
    rows = np.array([row_of[term] if term else len(distinct) for term in terms])
    for source, (name, scale) in enumerate(zip(corpus.names, corpus.scales, strict=True)):
        table = np.zeros((len(distinct) + 1, scale), np.int64)  # the last row: every other word
        for category in range(scale):
            rated = (corpus.sources == source) & (corpus.ratings == category + 1)
            part = tokens.take(np.flatnonzero(rated))
            words = part.ids[part.shapes & WORD > 0]
            table[:, category] = np.bincount(rows[words], minlength=len(table))
        yield Counts(name, distinct, table[:-1], table.sum(axis=0))


def build_lexicons(corpora: Iterable[Counts], borderline: int | None = None) -> Lexicons:
    """Each term's D is its mean over the corpora that have the term and ratings on both sides.

    `borderline` is how many categories are extreme at each end: by default, a fifth of the scale.
    """
    negative: dict[Term, list[float]] = {}
    positive: dict[Term, list[float]] = {}
    for counts in corpora:
        scale = len(counts.totals)
        extreme = borderline or max(round(scale / 5), 1)
        if extreme >= scale:
            raise FervorError(
                f"The ratings of {counts.name} go up to {scale}, so a borderline of {extreme} "
                "makes all of them extreme. Give a lower --borderline, or the true --scale."
            )
        lowest = np.arange(scale) < extreme
        for term, excess in _excess(counts, lowest):
            negative.setdefault(term, []).append(-excess)
        for term, excess in _excess(counts, lowest[::-1]):
            positive.setdefault(term, []).append(excess)
    return Lexicons(_mean_and_cut(negative), _mean_and_cut(positive))


def _excess(counts: Counts, extreme: np.ndarray) -> Iterator[tuple[Term, float]]:
    """AvMN - AvNMN, or AvMP - AvNMP. A category with no reviews is left out of its average."""
    rated = counts.totals > 0
    relative, extreme = counts.frequencies[:, rated] / counts.totals[rated], extreme[rated]
    if extreme.any() and not extreme.all():
        excess = relative[:, extreme].mean(axis=1) - relative[:, ~extreme].mean(axis=1)
        for row in np.flatnonzero(relative.any(axis=1)).tolist():
            yield counts.terms[row], float(excess[row])


def _mean_and_cut(weights: dict[Term, list[float]]) -> Lexicon:
    means = {term: sum(values) / len(values) for term, values in weights.items()}
    return {term: mean for term, mean in means.items() if abs(mean) > CUT}
