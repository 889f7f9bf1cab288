"""What chance alone does to a share of reviews.

Reviews are not independent draws: a brand has bad days, and bad weeks. So each day and each week
adds noise of its own to the share (nested random effects), and the brand's history says how much.
"""

import math

import numpy as np

Z = 1.96
WEEK = 7

# Standard deviations of a day's and a week's noise, in units of one review's, and how likely each
# is before any history is seen. At a share of 20%, 0.1 is four percentage points.
_DAY_NOISE = np.array([0, *np.geomspace(0.04, 1, 12)])
_WEEK_NOISE = np.array([0, *np.geomspace(0.015, 1, 14)])
_DAY_PRIOR = np.array([0.6, *(0.1 * 0.75 ** np.arange(12))])
_WEEK_PRIOR = np.array([0.75, *(0.1 * 0.6 ** np.arange(14))])
_PERSISTENCE = 2.5  # a bad week is often followed by another, so its noise does not average out


def interval(hits: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval for each share."""
    centre = (hits + Z**2 / 2) / (totals + Z**2)
    reach = Z * np.sqrt(hits * (1 - hits / np.maximum(totals, 1)) + Z**2 / 4) / (totals + Z**2)
    return np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)


def z_score(hits_before: int, before: int, hits_after: int, after: int) -> float:
    """Of a change of share among independent reviews, by the likelihood ratio.

    With half a review's continuity correction, it holds for a handful of hits too.
    """
    share = (hits_before + hits_after) / (before + after)
    excess = hits_after - share * after
    excess = math.copysign(max(abs(excess) - 0.5, 0), excess)
    deviance = sum(
        2 * (expected + gap) * math.log1p(gap / expected)
        for total, extra in ((after, excess), (before, -excess))
        for expected, gap in ((share * total, extra), ((1 - share) * total, -extra))
        if expected + gap > 0
    )
    return math.copysign(math.sqrt(max(deviance, 0)), excess)


def p_value(z: float, hits: np.ndarray, totals: np.ndarray, weeks: int) -> float:
    """Two-sided, for the `z_score` of the last `weeks` of these daily counts against the rest.

    It is averaged over the amounts of noise, each weighed by how well it fits the earlier weeks.
    """
    hits, totals = hits.reshape(-1, WEEK), totals.reshape(-1, WEEK)
    sampling, daily, weekly = _sensitivity(totals[:-weeks]) + _sensitivity(totals[-weeks:])
    variances = sampling + daily * _DAY_NOISE[:, None] ** 2 + weekly * _PERSISTENCE * _WEEK_NOISE**2
    tails = np.vectorize(math.erfc)(abs(z) * np.sqrt(sampling / variances / 2))
    return float(np.average(tails, weights=_posterior(hits[:-weeks], totals[:-weeks])))


def _sensitivity(totals: np.ndarray) -> np.ndarray:
    """What the variance of one review, one day and one week each add to that of a span's share."""
    parts = totals / totals.sum()
    return np.array([1 / totals.sum(), np.sum(parts**2), np.sum(parts.sum(axis=1) ** 2)])


def _posterior(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """[day noise, week noise], from counts that are [week, day]."""
    hits, totals = hits[totals.any(axis=1)], totals[totals.any(axis=1)]
    share = (hits.sum() + 0.5) / (totals.sum() + 1)
    values = hits / np.maximum(totals, 1) / math.sqrt(share * (1 - share))
    means, weights, of_days = _pool(values, totals, _DAY_NOISE[:, None, None])
    *_, of_weeks = _pool(means[:, None], weights[:, None], _WEEK_NOISE[:, None])
    fits = of_days.sum(axis=1)[:, None] + of_weeks
    return np.exp(fits - fits.max()) * _DAY_PRIOR[:, None] * _WEEK_PRIOR


def _pool(values: np.ndarray, weights: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, ...]:
    """Along the last axis: the mean, its weight, and the restricted log-likelihood of the noise.

    A weight is one over a variance.
    """
    weights = weights / (1 + weights * noise**2)
    total = weights.sum(axis=-1)
    mean = (weights * values).sum(axis=-1) / total
    misfit = weights * (values - mean[..., None]) ** 2 - np.log(np.where(weights, weights, 1))
    return mean, total, -(misfit.sum(axis=-1) + np.log(total)) / 2
