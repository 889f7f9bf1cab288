import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fervor.errors import FervorError
from training import lexicon
from training.corpus import Corpus, join
from training.lexicon import Counts, build_lexicons
from training.tagging import Term
from training.vocabulary import build_vocabulary

BAD, FINE = Term("bad", "A"), Term("fine", "A")


def counts(frequencies, totals=None, terms=(BAD,)):
    table = np.atleast_2d(frequencies)
    return Counts("shop", terms, table, np.array(totals or [100] * table.shape[1]))


def encoded(corpus):
    vocabulary = build_vocabulary(corpus.texts, min_count=1)
    terms = [{"bad": BAD, "baddest": BAD, "fine": FINE}.get(word) for word in vocabulary.words]
    return vocabulary, terms, vocabulary.encode(corpus.texts)


def test_weights_are_differences_of_mean_relative_frequencies():
    negative, positive = build_lexicons([counts([10, 8, 2, 1, 0], [100, 200, 100, 100, 100])])
    assert negative[BAD] == pytest.approx((0.04 + 0.02 + 0.01 + 0) / 4 - 0.1)
    assert positive[BAD] == pytest.approx(0 - (0.1 + 0.04 + 0.02 + 0.01) / 4)


def test_the_borderline_is_a_fifth_of_each_scale_unless_given():
    ten = counts([10, 6, 0, 0, 0, 0, 0, 0, 0, 0])
    assert build_lexicons([ten]).very_negative[BAD] == pytest.approx(-0.08)
    assert build_lexicons([ten], 1).very_negative[BAD] == pytest.approx(0.06 / 9 - 0.1)


def test_a_rating_that_nobody_gave_is_left_out_of_the_averages():
    negative, _ = build_lexicons([counts([9, 3, 0, 3, 3], [100, 100, 0, 100, 100])])
    assert negative[BAD] == pytest.approx(0.03 - 0.09)


def test_a_term_with_no_polarity_is_cut():
    totals = [10**9] * 5
    table = counts([[9, 0, 0, 0, 0], [11, 0, 0, 0, 0]], totals, terms=(FINE, BAD))
    assert list(build_lexicons([table]).very_negative) == [BAD]


def test_a_borderline_that_takes_the_whole_scale_is_refused():
    with pytest.raises(FervorError, match=r"go up to 5.*lower --borderline"):
        build_lexicons([counts([1, 2, 3, 4, 5])], 5)


@settings(max_examples=50)
@given(arrays(int, 10, elements=st.integers(0, 100)), st.integers(1, 4))
def test_turning_the_scale_around_swaps_the_lexicons(frequencies, borderline):
    negative = build_lexicons([counts(frequencies)], borderline).very_negative
    positive = build_lexicons([counts(frequencies[::-1])], borderline).very_positive
    assert negative.get(BAD, 0) == pytest.approx(-positive.get(BAD, 0))


def test_reviews_are_counted_by_lemma_source_and_rating_without_punctuation():
    shop = Corpus.of(["bad, baddest lamp!", "fine lamp"], [1, 5], name="shop")
    films = Corpus.of(["a bad film"], [2], scale=10, name="films")
    corpus = join([shop, films])
    _, terms, tokens = encoded(corpus)
    first, second = lexicon.count_terms(terms, tokens, corpus)
    assert first.frequencies.tolist() == [[2, 0, 0, 0, 0], [0, 0, 0, 0, 1]]
    assert first.totals.tolist() == [3, 0, 0, 0, 2]
    assert second.totals.tolist() == [0, 3, 0, 0, 0, 0, 0, 0, 0, 0]


def test_the_classifier_sums_votes_and_calls_a_tie_extreme():
    corpus = Corpus.of(["bad lamp", "fine lamp"], [1, 5])
    vocabulary, terms, tokens = encoded(corpus)
    flags = lexicon.word_flags(terms, tokens, corpus)
    texts = ["bad bad fine", "bad fine fine", "bad fine"]
    flagged = lexicon.classify(lexicon.votes(flags, vocabulary.encode(texts)))
    assert flagged.tolist() == [[True, False], [False, True], [True, True]]
    assert not lexicon.word_flags(terms, tokens, corpus, min_count=2).any()
