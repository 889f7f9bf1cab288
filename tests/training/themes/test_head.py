from dataclasses import replace

import numpy as np
import pytest

from fervor import Classifier
from fervor.features import THEME_CHANNELS, THEME_HIDDEN
from fervor.labels import TAGS
from tests.support import needs
from tests.support.models import random_bundle, random_texts

QUALITY, SAFETY = TAGS.index("quality"), TAGS.index("safety")


@pytest.fixture(scope="module")
def trained():
    """A head taught that "kettle" is quality, and "broke" safety. Half of the latter are hidden."""
    needs.package("jax")
    from training.themes import head

    rng, model, texts = np.random.default_rng(0), random_bundle(), random_texts(2000, longest=25)
    vocabulary, targets = model.extractor.vocabulary, np.zeros((len(texts), len(TAGS)), np.float32)
    targets[:, [QUALITY, SAFETY]] = [["kettle" in text, "broke" in text] for text in texts]
    targets[::2, SAFETY] = np.nan
    features = rng.normal(size=(len(vocabulary), 32)).astype(np.float32)
    plan, tokens = head.Plan(THEME_CHANNELS, THEME_HIDDEN, 15, 0), vocabulary.encode(texts)
    fitted = head.fit(plan, features, lambda: (tokens, targets), rng)
    served = head.fold(fitted, np.arange(len(vocabulary)), np.full(len(TAGS), 0.7, np.float32))
    classifier = Classifier(replace(model, themes=served))
    return classifier, lambda texts: head.predict(fitted, vocabulary.encode(texts))


def test_a_head_learns_its_tags_and_nothing_from_unknown_targets(trained):
    scores = trained[0].score(["it was the lovely kettle", "it broke again", "it was very good"])
    assert list(scores.themes) == [("quality",), (), ()]
    assert list(scores.urgent) == [(), ("safety",), ()]


@pytest.mark.parametrize("longest", [20, 600])
def test_the_kernel_gives_what_jax_gives(trained, longest):
    classifier, predict = trained
    texts = random_texts(60, seed=3, longest=longest)
    scores = classifier.score(texts)
    served = np.column_stack([scores.probability(tag) for tag in TAGS])
    scored = ~np.isnan(served[:, 0])
    assert scored.mean() > 0.8
    np.testing.assert_allclose(served[scored], predict(texts)[scored], rtol=0.15, atol=1e-4)
