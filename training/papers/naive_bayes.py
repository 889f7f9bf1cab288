"""scikit-learn's GaussianNB, for a matrix that would take gigabytes if it were dense.

The paper does not say which naive Bayes it used. Doc2Vec's negative values rule out the
multinomial kind, and its low scores on n-grams are those of the Gaussian.
"""

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

SMOOTHING = 1e-9  # of the largest variance, as in scikit-learn


class SparseGaussianNB:
    def fit(self, features: sparse.csr_matrix, truth: np.ndarray) -> "SparseGaussianNB":
        floor = SMOOTHING * mean_variance_axis(features, axis=0)[1].max()
        self._classes = []
        for members in (~truth, truth):
            means, variances = mean_variance_axis(features[members], axis=0)
            self._classes.append((members.mean(), means, variances + floor))
        return self

    def predict(self, features: sparse.csr_matrix) -> np.ndarray:
        # (x - mean)^2 is multiplied out, so that the zeros of x need no work.
        rest, extreme = (
            2 * np.log(prior)
            - (np.log(variances) + means**2 / variances).sum()
            + features @ (2 * means / variances)
            - features.power(2) @ (1 / variances)
            for prior, means, variances in self._classes
        )
        return extreme > rest
