"""Which words and pairs give an opinion. An alert needs one, and evidence is drawn from them.

A model also weighs words that only go with an opinion, such as a brand that is often disliked.
Three measures that err in different ways tell those apart: what the model makes of an n-gram
alone, its weight among the others, and the stars of the reviews that have it.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import logit

from fervor.bundle import Model
from fervor.classifier import Classifier
from training.corpus import Corpus
from training.ngrams import ngram_counts

MOST_REVIEWS = 200_000
# Of the three measures' sum, in which a word as strong as "awful" has about 1 of each.
LEAST_FOR_WORD, LEAST_FOR_PAIR = 0.9, 1.25
_COMMON_WORDS, _STRONG = 2000, 0.98  # a strong word is at this quantile of the common ones
_MANY_SOURCES, _OFTEN, _ONE_SOURCES_SHARE = 10, 30, 0.8


def with_opinions(model: Model, corpus: Corpus) -> Model:
    """`corpus` is of the model's language, and may be what it was trained on."""
    extractor, corpus = model.extractor, corpus.sample(MOST_REVIEWS, seed=0)
    words, (first, second) = len(extractor.vocabulary), extractor.ngrams.pairs.T
    tokens = extractor.vocabulary.encode(corpus.texts)
    present = ngram_counts(tokens, words, extractor.ngrams.pairs).sign()

    weights = model.last_layer.ngrams @ np.array([-1.0, 1.0])
    weights[words:] += weights[first] + weights[second]
    measures = [_alone(model), weights, _star_shift(present, corpus, tokens.lengths)]
    common = slice(min(words, _COMMON_WORDS))
    polarity = np.abs(sum(m / (np.quantile(np.abs(m[common]), _STRONG) or 1) for m in measures))

    is_subject = _of_one_source(present[:, :words], corpus)
    of_words = (polarity[:words] >= LEAST_FOR_WORD) & ~is_subject
    of_words[0] = False
    # "five stars" and "stay away", but not "great app", whose opinion is in one word.
    plain = ~(of_words | is_subject)
    of_pairs = (polarity[words:] >= LEAST_FOR_PAIR) & plain[first] & plain[second]
    return replace(model, opinions=np.append(of_words, of_pairs))


def _alone(model: Model) -> np.ndarray:
    """How far each n-gram, as a whole text, leans to the positive end."""
    words = model.extractor.vocabulary.words
    pairs = (f"{words[a]} {words[b]}" for a, b in model.extractor.ngrams.pairs.tolist())
    scores = Classifier(model).score([f"{ngram} ." for ngram in (*words, *pairs)])
    leaning = logit(scores.very_positive) - logit(scores.very_negative)
    return np.nan_to_num(leaning - np.nanmedian(leaning[: len(words)]), posinf=0, neginf=0)


def _star_shift(present: sparse.csr_matrix, corpus: Corpus, lengths: np.ndarray) -> np.ndarray:
    """The stars of the reviews with each n-gram, beside their sources' mean.

    A short review counts for more, as each of its words has more part in its stars.
    """
    sources = corpus.sources
    means = np.bincount(sources, corpus.stars) / np.maximum(np.bincount(sources), 1)
    shares = 1 / np.maximum(lengths, 5)
    return present.T @ (shares * (corpus.stars - means[sources])) / (present.T @ shares + 0.2)


def _of_one_source(present: sparse.csr_matrix, corpus: Corpus) -> np.ndarray:
    """The words that one source of many uses nearly alone: its brands and its subject."""
    sources = np.unique(corpus.sources)
    counts = np.array([present[corpus.sources == source].getnnz(axis=0) for source in sources])
    rates = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    alone = rates.max(axis=0) > _ONE_SOURCES_SHARE * rates.sum(axis=0)
    return alone & (counts.sum(axis=0) >= _OFTEN) & (len(sources) >= _MANY_SOURCES)
