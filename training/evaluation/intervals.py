"""95% intervals, in closed form: the same on every run, and as quick for a million reviews."""

import math

import numpy as np
from scipy.stats import binomtest

Z = 1.96

Interval = tuple[float, float]


def of_share(share: float, count: int) -> Interval:
    """Wilson's interval for a share of `count` trials."""
    if not count:
        return 0.0, 1.0
    low, high = binomtest(round(share * count), count).proportion_ci(method="wilson")
    return min(float(low), share), max(float(high), share)


def of_f1(f1: float, wanted_or_flagged: int) -> Interval:
    """F1 is 2J / (1 + J), where J is the share of those reviews that are both."""
    low, high = of_share(f1 / (2 - f1), wanted_or_flagged)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def of_mean(values: np.ndarray) -> Interval:
    """For a mean that lies between 0 and 1."""
    mean, reach = float(values.mean()), Z * float(values.std()) / math.sqrt(len(values))
    return max(mean - reach, 0.0), min(mean + reach, 1.0)
