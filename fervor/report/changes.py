"""Which brands' latest weeks differ from their earlier ones beyond chance, and in which themes."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

import msgspec
import numpy as np

from fervor.labels import ENDS, THEMES
from fervor.report.chance import WEEK, Z, p_value, z_score
from fervor.report.counts import ALL, DailyCounts, to_date, to_day

WINDOWS = (1, 2, 3, 4, 6)  # weeks
BASELINE = 12  # the weeks before a window
SPAN = (max(WINDOWS) + BASELINE) * WEEK
FALSE_ALARMS = 0.05  # the chance that a report on steady brands has any change, however many
_TESTS = 6  # as many independent ones as a brand's overlapping windows and two labels are worth
FEWEST = 20  # reviews, on each side
SMALLEST = 0.05  # of the earlier share: among millions, less than this is still no news
LEAST_CAUSE = 0.2  # of a change, for a theme to be named


class Period(msgspec.Struct):
    first: date
    last: date
    reviews: int
    with_label: int
    share: float
    theme_shares: dict[str, float]  # of all the reviews, those with the label and the theme

    @property
    def days(self) -> range:
        return range(to_day(self.first), to_day(self.last) + 1)

    @property
    def reviews_a_week(self) -> float:
        return self.reviews / len(self.days) * WEEK


class Change(msgspec.Struct):
    brand: str | None
    label: str
    direction: Literal["up", "down"]
    themes: list[str]  # the largest cause first
    weeks: int
    before: Period
    after: Period
    p_value: float

    @property
    def is_good(self) -> bool:
        return (self.label == "very_positive") == (self.direction == "up")

    @property
    def excess(self) -> float:
        """How many reviews more, or fewer, have the label than at the earlier share."""
        return abs(self.after.share - self.before.share) * self.after.reviews


def comparable(counts: DailyCounts, last_day: int) -> dict[int, int]:
    """The brands with enough reviews both in a window and before it, and all their reviews."""
    end, enough = last_day + 1, np.zeros(len(counts.brands), bool)
    for weeks in WINDOWS:
        before, after = (counts.by_brand(days).sum(axis=1) for days in _sides(end, weeks))
        enough |= np.minimum(before, after) >= FEWEST
    reviews = counts.by_brand(range(end - SPAN, end)).sum(axis=1)
    return {brand: int(reviews[brand]) for brand in np.flatnonzero(enough).tolist()}


def find_changes(counts: DailyCounts, last_day: int) -> list[Change]:
    """Bad news first, then by size.

    The brands divide FALSE_ALARMS by their reviews, so that a crowd of small ones, in which little
    could be seen anyway, does not hide a change in a large one.
    """
    brands = comparable(counts, last_day)
    total = sum(brands.values())
    changes = [
        change
        for brand, reviews in brands.items()
        for change in _of_brand(counts, brand, last_day + 1, FALSE_ALARMS * reviews / total)
    ]
    return sorted(changes, key=lambda change: (change.is_good, -change.excess))


def _sides(end: int, weeks: int) -> tuple[range, range]:
    start = end - weeks * WEEK
    return range(start - BASELINE * WEEK, start), range(start, end)


def _of_brand(counts: DailyCounts, brand: int, end: int, level: float) -> Iterator[Change]:
    """For each label, the window in which the change is plainest."""
    daily = counts.by_period(brand, range(end - SPAN, end))
    totals = daily.sum(axis=1)
    for label, name in enumerate(ENDS):
        for z, weeks in _candidates(daily[:, label], totals):
            span = slice(-(weeks + BASELINE) * WEEK, None)
            if (p := p_value(z, daily[span, label], totals[span], weeks)) > level / _TESTS:
                continue
            dated = np.flatnonzero(totals) + end - SPAN
            before, after = (_period(counts, brand, label, d, dated) for d in _sides(end, weeks))
            themes = _causes(before, after)
            direction: Literal["up", "down"] = "up" if z > 0 else "down"
            yield Change(
                counts.brands[brand] or None, name, direction, themes, weeks, before, after, p
            )
            break


def _candidates(hits: np.ndarray, totals: np.ndarray) -> list[tuple[float, int]]:
    """Each window that is worth the full test, with its z-score, the largest first."""
    by_week = np.stack([hits, totals]).reshape(2, -1, WEEK).sum(axis=2)
    all_hits, all_totals = by_week[:, ::-1].tolist()
    found = []
    for weeks in WINDOWS:
        before, after = sum(all_totals[weeks:][:BASELINE]), sum(all_totals[:weeks])
        hits_before, hits_after = sum(all_hits[weeks:][:BASELINE]), sum(all_hits[:weeks])
        if min(before, after) < FEWEST:
            continue
        z, earlier = z_score(hits_before, before, hits_after, after), hits_before / before
        if abs(z) > Z and abs(hits_after / after - earlier) >= SMALLEST * min(earlier, 1 - earlier):
            found.append((z, weeks))
    return sorted(found, key=lambda candidate: -abs(candidate[0]))


def _period(counts: DailyCounts, brand: int, label: int, days: range, dated: np.ndarray) -> Period:
    table = counts.by_theme(brand, days)
    reviews = int(table[:, ALL].sum())
    *of_themes, share = (table[label] / reviews).tolist()
    themes = {theme: part for theme, part in zip(THEMES, of_themes, strict=True) if part}
    first = to_date(max(days.start, int(dated[0])))
    return Period(first, to_date(days[-1]), reviews, int(table[label, ALL]), share, themes)


def _causes(before: Period, after: Period) -> list[str]:
    """The themes that moved with the label, by a good part of its change and beyond chance."""
    parts = {}
    for theme in THEMES:
        old, new = (period.theme_shares.get(theme, 0) for period in (before, after))
        z = z_score(
            round(old * before.reviews), before.reviews, round(new * after.reviews), after.reviews
        )
        part = (new - old) / (after.share - before.share)
        if part >= LEAST_CAUSE and abs(z) > Z:
            parts[theme] = part
    return sorted(parts, key=lambda theme: -parts[theme])
