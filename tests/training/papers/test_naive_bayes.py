import numpy as np
from scipy import sparse
from sklearn.naive_bayes import GaussianNB

from training.papers.naive_bayes import SparseGaussianNB


def test_it_decides_as_scikit_learn_does_on_the_dense_matrix():
    rng = np.random.default_rng(0)
    truth = rng.random(600) < 0.3
    counts = rng.poisson(0.03 + 0.05 * truth[:, None] * rng.random(80))
    features = np.hstack([counts, rng.normal(truth[:, None], size=(600, 3))])
    ours = SparseGaussianNB().fit(sparse.csr_matrix(features[:200]), truth[:200])
    expected = GaussianNB().fit(features[:200], truth[:200]).predict(features[200:])
    assert (ours.predict(sparse.csr_matrix(features[200:])) == expected).all()
    assert 0.1 < expected.mean() < 0.9
