import numpy as np
import pytest

from fervor import Classifier
from fervor.bundle import Bundle
from tests.support import rated
from training.corpus import join
from training.languages import with_language
from training.recipes import lexicon, multilingual

PHRASES = {"en": rated.ENGLISH, "fr": rated.FRENCH}


def reviews(language, count, seed=0):
    return rated.corpus(count, seed, PHRASES[language])


@pytest.fixture(scope="module")
def start():
    """Weak in both its languages."""
    bundle = Bundle({})
    for language in PHRASES:
        corpus = reviews(language, 150)
        model = lexicon.train(corpus, seed=0, spacy_pipeline=None)
        bundle = with_language(bundle, language, model, corpus.texts)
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
    assert "The model for en stays as it was" in capsys.readouterr().err
