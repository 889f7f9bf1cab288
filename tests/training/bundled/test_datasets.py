import numpy as np

from tests.support import needs
from training.corpus import Corpus


def test_made_up_reviews_move_an_ensembles_answers_only_as_far_as_their_stars_require():
    needs.package("jax")
    from training.bundled import datasets
    from training.network.transfer import Task

    real = datasets.Dataset(Corpus.of(["real"], [5]), np.ones((1, 4)), np.zeros((1, 4)))
    made_up = Corpus.of(["sarcasm", "a rave"], [1, 5])
    both = datasets.with_made_up(real, [made_up], np.random.default_rng(0))
    praise = np.tile([0.99, 0.97, 0.9, 0.6], (3, 1))
    mixed, sarcasm, rave = datasets.settled(Task(None, None, *both), praise, share=0.5).targets
    np.testing.assert_allclose(mixed, (praise[0] + 1) / 2)
    np.testing.assert_allclose(rave, praise[0])
    assert 0.3 < sarcasm[0] < 0.7 and sarcasm[3] < 0.05
