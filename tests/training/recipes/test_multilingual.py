from dataclasses import replace

import numpy as np
import pytest

from fervor import Classifier, FervorError
from fervor.bundle import Bundle
from tests.support import rated
from training.corpus import join
from training.languages import with_language
from training.recipes import lexicon, multilingual

PHRASES = {"en": rated.ENGLISH, "fr": rated.FRENCH}


def reviews(language, count, seed=0):
    return rated.corpus(count, seed, PHRASES[language])


def recipe(corpus):
    return lexicon.train(corpus, seed=0, spacy_pipeline=None)


@pytest.fixture(scope="module")
def start():
    """Weak in both its languages."""
    bundle = Bundle({})
    for language in PHRASES:
        corpus = reviews(language, 150)
        bundle = with_language(bundle, language, recipe(corpus), corpus.texts)
    return bundle


def right(bundle, language):
    unseen = reviews(language, 500, seed=9)
    codes = Classifier(bundle).score(unseen.texts).codes
    return np.mean((codes[:, None] == [0, 1]) == unseen.ends)


def test_a_mixture_adapts_each_of_its_languages(start):
    mixture = join([reviews("en", 300, seed=1), reviews("fr", 300, seed=1)])
    adapted = multilingual.adapt_each(mixture, start, seed=0)
    assert all(right(adapted, language) > right(start, language) for language in PHRASES)


def test_a_language_with_too_few_reviews_keeps_its_model(start, capsys):
    mixture = join([reviews("en", 40, seed=1), reviews("fr", 300, seed=1)])
    adapted = multilingual.adapt_each(mixture, start, seed=0)
    assert list(adapted.models) == ["en", "fr"]
    assert adapted.models["en"] is start.models["en"]
    assert "Left out 40 in en" in capsys.readouterr().err


@pytest.fixture
def english(start):
    return replace(start, models={"en": start.models["en"]})


def test_a_language_is_added_from_its_own_reviews_and_the_others_stay(english):
    mixture = join([reviews("en", 150, seed=1), reviews("fr", 300, seed=1)])
    with pytest.raises(FervorError, match="--language"):
        multilingual.adapt_each(mixture, english, seed=0)
    both = multilingual.add_language(mixture, english, "fr", recipe)
    assert right(both, "fr") == right(recipe(reviews("fr", 300, seed=1)), "fr")
    assert right(both, "en") == right(english, "en")


def test_a_language_that_it_reads_cannot_be_added_under_another_name(english):
    with pytest.raises(FervorError, match="most of these reviews as en"):
        multilingual.add_language(reviews("en", 150), english, "pt", recipe)


def test_a_mixture_from_nothing_scores_each_language_as_its_own_model_would(start, english):
    parts = {language: reviews(language, 200, seed=1) for language in PHRASES}
    mixture = join(list(parts.values()))
    alone = [right(recipe(part), language) for language, part in parts.items()]
    for bundled, unread in (start, None), (english, "fr"):
        bundle = multilingual.train_each(mixture, bundled, recipe, unread)
        assert [right(bundle, language) for language in PHRASES] == alone
