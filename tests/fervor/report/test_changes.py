import numpy as np
import pytest
from scipy import stats

from fervor.labels import THEMES
from fervor.report.chance import interval, z_score
from fervor.report.changes import find_changes
from tests.support.daily import DRIFT, STEADY, simulate

LAST = len(STEADY) - 1


def reports(brands, runs, **noise):
    rng = np.random.default_rng(0)
    return [find_changes(simulate(rng, brands, **noise), LAST) for _ in range(runs)]


def found(changes):
    return {(change.brand, change.label, change.direction) for change in changes}


def test_a_drift_from_19_to_24_percent_is_found_among_a_crowd_of_small_brands():
    brands = {"Acme": (150, DRIFT)} | {f"Shop {n}": (2, STEADY) for n in range(20)}
    hits = [("Acme", "very_negative", "up") in found(changes) for changes in reports(brands, 20)]
    assert sum(hits) >= 18


@pytest.mark.parametrize(
    ("brands", "rate", "noise"),
    [(1, 100, {}), (25, 5, {}), (3, 100, {"day_noise": 0.5}), (3, 1000, {"week_noise": 0.1})],
)
def test_steady_brands_are_seldom_reported(brands, rate, noise):
    steady = {f"Shop {n}": (rate, STEADY) for n in range(brands)}
    assert sum(map(bool, reports(steady, 50, **noise))) <= 6


def test_a_change_of_three_months_ago_is_no_longer_news():
    shares = np.append(np.full(25, 0.1), np.full(80, 0.3))
    assert sum(map(bool, reports({"Acme": (100, shares)}, 20))) <= 1


def test_two_very_bad_days_are_news():
    shares = np.append(STEADY[:-2], [0.8, 0.8])
    [[change, *_]] = reports({"Acme": (50, shares)}, 1)
    assert (change.label, change.direction, change.weeks) == ("very_negative", "up", 1)


def test_the_causes_are_the_themes_that_grew_and_not_the_commonest():
    counts, days = simulate(np.random.default_rng(0), {"Acme": (400, DRIFT)}), np.arange(LAST + 1)
    for theme, (before, after) in {
        "quality": (50, 51),
        "price": (2, 9),
        "billing": (5, 20),
    }.items():
        counts.add(0, days, 0, THEMES.index(theme), np.where(days > LAST - 21, after, before))
    change = next(c for c in find_changes(counts, LAST) if c.label == "very_negative")
    assert (change.weeks, change.themes) == (3, ["billing", "price"])
    assert (change.before.share, change.after.share) == pytest.approx((0.19, 0.24), abs=0.015)


def test_the_arithmetic_is_scipys():
    table = [[30, 270], [25, 75]]
    deviance = stats.chi2_contingency(table, lambda_="log-likelihood").statistic
    assert z_score(30, 300, 25, 100) == pytest.approx(deviance**0.5)
    wilson = stats.binomtest(3, 40).proportion_ci(method="wilson")
    assert interval(np.array(3), np.array(40)) == pytest.approx(wilson, abs=1e-4)
