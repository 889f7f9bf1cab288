import random
import re
from dataclasses import replace

import numpy as np
import pytest

from fervor import Classifier, storage
from fervor.errors import FervorError
from tests.support import rated
from training.corpus import Corpus
from training.evaluation.metrics import decisions
from training.recipes import adapt

# A shop for chilli sauce, where pain is praise.
CHILLI = rated.ENGLISH | {
    1: ["it is mild", "so gentle and sweet", "my baby could eat it"],
    5: ["it is painful", "it burns like hell", "it made me cry"],
}


@pytest.fixture(scope="module")
def bundled():
    """Without urgent kinds: a sauce that burns would be a report of injury, and never praise."""
    return replace(storage.load()[0].first, themes=None)


def f1(bundle, corpus):
    codes = Classifier(bundle).score(corpus.texts).codes
    return np.array([decisions(corpus.ends[:, end], codes == end).f1 for end in (0, 1)])


def test_a_few_hundred_reviews_teach_a_domain_and_the_printed_figures_are_fair(bundled, capsys):
    seen = rated.corpus(500, language=CHILLI)
    adapted = adapt.train(seen, bundled, seed=0)
    unseen = rated.corpus(1000, seed=1, language=CHILLI)
    before, after = f1(bundled, unseen), f1(adapted, unseen)
    assert (after > 0.75).all()
    assert (after > before + 0.2).all()
    printed = np.array(re.findall(r"F1 (\S+) before, (\S+) after", capsys.readouterr().err), float)
    assert printed[:, 0] == pytest.approx(f1(bundled, seen), abs=0.001)
    assert printed[:, 1] == pytest.approx(after, abs=0.1)


def test_a_model_that_no_refit_beats_stays_as_it_was(bundled, capsys):
    """The ratings are the model's own labels, at thresholds that lie among the scores."""
    rng, words = random.Random(0), bundled.extractor.vocabulary.words[1:2000]
    texts = [" ".join(rng.sample(words, 12)) for _ in range(300)]
    scores = Classifier(bundled).score(texts)
    thresholds = [np.nanquantile(p, 0.85) for p in (scores.very_negative, scores.very_positive)]
    start = replace(bundled, thresholds=tuple(thresholds), opinions=None)
    before = Classifier(start).score(texts)

    adapted = adapt.train(Corpus.of(texts, np.array([1, 5, 3, 3])[before.codes]), start, seed=0)
    after = Classifier(adapted).score(texts)
    assert (after.codes == before.codes).all()
    np.testing.assert_allclose(after.very_negative, before.very_negative, atol=1e-6)
    assert "stays as it was" in capsys.readouterr().err


def test_reviews_in_another_language_point_to_training_from_nothing(bundled):
    with pytest.raises(FervorError, match="Leave out --from"):
        adapt.train(rated.corpus(200, language=rated.FRENCH), bundled, seed=0)
