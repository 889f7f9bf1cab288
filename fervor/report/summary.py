"""A report as plain data: all that the page shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
import numpy as np

from fervor.labels import ENDS, THEMES, VERY_NEGATIVE, VERY_POSITIVE
from fervor.report.chance import WEEK, interval
from fervor.report.changes import BASELINE, SPAN, Change, comparable, find_changes
from fervor.report.counts import DailyCounts, to_date
from fervor.report.quotes import Quote, Quotes

MOST_FINDINGS, MOST_BRANDS, MOST_TRENDS = 12, 100, 12  # in full; the page says what it leaves out
EXAMPLES, MOST_URGENT, TOP_THEMES = 3, 60, 3
URGENT_DAYS = 4 * WEEK
MOST_STRAYS = 5  # reviews in a week
PERIODS, FEWEST_IN_PERIOD = 26, 20
PERIOD_LENGTHS = (WEEK, 4 * WEEK, 13 * WEEK)


class Share(msgspec.Struct):
    share: float
    interval: tuple[float, float]


class Brand(msgspec.Struct):
    brand: str | None
    reviews: int
    very_negative: Share
    very_positive: Share
    complaints: dict[str, float]  # the commonest themes, as shares of the very negative reviews
    praise: dict[str, float]


@dataclass(frozen=True)
class Trend:
    name: str | None
    days: range
    counts: np.ndarray  # [period, label]


@dataclass(frozen=True)
class Finding:
    """A brand's changes. The trend and the examples are of the first."""

    changes: list[Change]
    trend: Trend
    examples: list[Quote]


@dataclass(frozen=True)
class Report:
    reviews: int
    dates: tuple[date, date] | None
    compared: int  # brands with enough dated reviews to show a change
    changes: list[Change]
    findings: list[Finding]
    urgent_count: int
    urgent_lately: int  # in the last URGENT_DAYS
    urgent: list[Quote]
    brands: list[Brand]  # the largest first
    brand_count: int
    trends: list[Trend]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        """For `msgspec.json.encode`."""
        names = "reviews", "dates", "changes", "brands", "urgent_count", "urgent_lately", "notes"
        return {name: getattr(self, name) for name in names}


def summarise(
    counts: DailyCounts,
    quotes: Quotes,
    notes: Sequence[str] = (),
    every_brand: bool = False,
) -> Report:
    """The latest weeks are those up to the last review, whenever that was."""
    sizes, (days, daily), notes = counts.by_brand().sum(axis=1), counts.by_day(), list(notes)
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    dates, compared, changes, trends, urgent_lately = None, 0, [], [], 0
    if len(days):
        first, last = int(days[0]), _last_day(days, daily)
        dates = to_date(first), to_date(last)
        urgent_lately, _ = quotes.urgent(range(last + 1 - URGENT_DAYS, last + 1), 0)
        compared, changes = len(comparable(counts, last)), find_changes(counts, last)
        trends = _trends(counts, first, last)
        if outside := sizes.sum() - daily[days <= last].sum():
            notes.append(
                f"{outside:,} review(s) have no date, or one long after all the others. "
                "They count only where the brands stand side by side."
            )
    urgent_count, urgent = quotes.urgent(None, MOST_URGENT)
    return Report(
        reviews=int(sizes.sum()),
        dates=dates,
        compared=compared,
        changes=changes,
        findings=_findings(changes, counts, quotes),
        urgent_count=urgent_count,
        urgent_lately=urgent_lately,
        # With four or five stars, the danger is seldom the brand's doing.
        urgent=sorted(urgent, key=lambda quote: (quote.review.rating or 0) >= 4),
        brands=[_brand(counts, brand) for brand in largest[: None if every_brand else MOST_BRANDS]],
        brand_count=len(largest),
        trends=trends,
        notes=notes,
    )


def _last_day(days: np.ndarray, reviews: np.ndarray) -> int:
    """But for strays: a review with a mistyped year or month must not become the latest week."""
    sums = np.cumsum([0, *reviews])
    week, span = (sums[1:] - sums[days.searchsorted(days - n, "right")] for n in (WEEK, SPAN))
    is_alone = span == reviews
    is_trickle = (week <= MOST_STRAYS) & (week / WEEK < span / SPAN / 10)
    usual = days[~(is_alone | is_trickle)]
    return int(usual[-1] if len(usual) else days[-1])


def _findings(changes: list[Change], counts: DailyCounts, quotes: Quotes) -> list[Finding]:
    by_brand: dict[str, list[Change]] = {}
    for change in changes:
        by_brand.setdefault(change.brand or "", []).append(change)
    findings = []
    for brand, own in list(by_brand.items())[:MOST_FINDINGS]:
        # A rise has reviews to show for it. Of a fall, there are only those of before.
        lead, *_ = own = sorted(own, key=lambda change: (change.direction != "up", change.label))
        period = lead.after if lead.direction == "up" else lead.before
        theme = lead.themes[0] if lead.themes else None
        examples = quotes.examples(brand, lead.label, theme, period.days, EXAMPLES)
        end = lead.after.days.stop
        days = _whole_periods(lead.before.days.start, end, WEEK, lead.weeks + BASELINE)
        trend = Trend(lead.brand, days, counts.by_period(counts.number(brand), days, WEEK))
        findings.append(Finding(own, trend, examples))
    return findings


def _brand(counts: DailyCounts, brand: int) -> Brand:
    table = counts.by_theme(brand).tolist()
    reviews = sum(row[-1] for row in table)
    hits = np.array([row[-1] for row in table[: len(ENDS)]])
    ends = zip(
        *(part.tolist() for part in (hits / reviews, *interval(hits, np.array(reviews)))),
        strict=True,
    )
    negative, positive = (Share(share, (low, high)) for share, low, high in ends)
    complaints, praise = (_top_themes(*table[end]) for end in (VERY_NEGATIVE, VERY_POSITIVE))
    return Brand(counts.brands[brand] or None, reviews, negative, positive, complaints, praise)


def _top_themes(*reviews: int) -> dict[str, float]:
    """From the reviews with each theme, and then all of them."""
    ranked = sorted(zip(THEMES, reviews, strict=False), key=lambda pair: -pair[1])
    return {theme: count / reviews[-1] for theme, count in ranked[:TOP_THEMES] if count}


def _trends(counts: DailyCounts, first: int, last: int) -> list[Trend]:
    """Of the largest brands, by the shortest period in which most of them have enough reviews."""
    lengths = PERIOD_LENGTHS if last - first >= PERIODS else (1,)
    for length in lengths:
        days = _whole_periods(first, last + 1, length, PERIODS)
        sizes, periods = counts.by_brand(days).sum(axis=1), len(days) // length
        brands = np.argsort(-sizes, kind="stable")[: min(MOST_TRENDS, np.count_nonzero(sizes))]
        if np.median(sizes[brands]) >= FEWEST_IN_PERIOD * periods or periods < PERIODS:
            break
    shown = {counts.brands[brand] or None: brand for brand in brands.tolist()}
    together = [("All brands", None)] if len(shown) > 1 else []
    return [
        Trend(name, days, counts.by_period(brand, days, length))
        for name, brand in [*together, *shown.items()]
    ]


def _whole_periods(first: int, end: int, length: int, most: int) -> range:
    """Counted back from the end, as far as needed to hold the first day."""
    return range(end - min(most, -((first - end) // length)) * length, end)
