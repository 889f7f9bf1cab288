"""Simulated daily counts, whose true shares are known."""

import numpy as np

from fervor.report.counts import ALL, DailyCounts

STEADY = np.full(105, 0.19)
DRIFT = np.append(STEADY[:-21], np.full(21, 0.24))


def simulate(rng, brands, day_noise=0.0, week_noise=0.0):
    """`brands` has for each the reviews a day and the daily shares of very negative ones.

    The noises are standard deviations of the log-odds. Weeks begin on any day.
    """
    counts = DailyCounts()
    for name, (rate, shares) in brands.items():
        days = np.arange(len(shares))
        weekly = rng.normal(0, week_noise, len(days))[(days + rng.integers(7)) // 7]
        odds = shares / (1 - shares) * np.exp(rng.normal(0, day_noise, len(days)) + weekly)
        totals = rng.poisson(rate, len(days))
        negative = rng.binomial(totals, odds / (1 + odds))
        positive = rng.binomial(totals - negative, 0.6)
        for label, reviews in enumerate([negative, positive, totals - negative - positive]):
            counts.add(counts.number(name), days, label, ALL, reviews)
    return counts
