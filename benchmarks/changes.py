"""How often the report finds a drift, and how often it reports on brands that are steady."""

from collections.abc import Iterator

import numpy as np

from benchmarks.peer import DATA, Line, corpus
from fervor import Classifier
from fervor.labels import UNSCORED
from fervor.report.changes import SPAN, comparable, find_changes
from fervor.report.counts import ALL, DailyCounts
from tests.support.daily import DRIFT, STEADY, simulate

RAMP = np.append(STEADY[:-21], np.linspace(0.19, 0.24, 21))
# The first brand's shares, the number of brands, each one's reviews a day, and the noise.
CASES = {
    "19% to 24% for three weeks, 50 a day": (DRIFT, 1, 50, {}),
    "19% to 24% for three weeks, 100 a day": (DRIFT, 1, 100, {}),
    "The same, among 10 brands": (DRIFT, 10, 100, {}),
    "The same, alone, with uneven days": (DRIFT, 1, 100, {"day_noise": 0.2}),
    "The same, with three weeks before it": (DRIFT[-42:], 1, 100, {}),
    "19% rising to 24% over three weeks, 200 a day": (RAMP, 1, 200, {}),
    "Steady: 1 brand": (STEADY, 1, 100, {}),
    "Steady: 50 brands": (STEADY, 50, 10, {}),
    "Steady: 10 brands with very uneven days": (STEADY, 10, 100, {"day_noise": 0.5}),
    "Steady: 10 brands with uneven weeks": (STEADY, 10, 100, {"week_noise": 0.1}),
    "Steady: 10 brands with very uneven weeks": (STEADY, 10, 100, {"week_noise": 0.25}),
}
DATED = ("trustpilot_pet_insurance", "trustpilot_grocery", "bestbuy_monitors", "amazon_keurig")


def run(quick: bool) -> list[Line]:
    rng, runs, lines = np.random.default_rng(0), 40 if quick else 200, []
    for name, (shares, brands, rate, noise) in CASES.items():
        rates = {f"{n}": (rate, STEADY if n else shares) for n in range(brands)}
        found = [find_changes(simulate(rng, rates, **noise), len(shares) - 1) for _ in range(runs)]
        if shares is not STEADY:
            wanted = "0", "very_negative", "up"
            found = [[c for c in cs if (c.brand, c.label, c.direction) == wanted] for cs in found]
        lines.append(Line(name, "reported", np.mean(list(map(bool, found)))))
    return lines + [line for name in DATED for line in _real(name, rng)]


def _real(name: str, rng: np.random.Generator) -> Iterator[Line]:
    """A report each week of the last two years. Shuffling a brand's labels makes it steady."""
    reviews = [r for r in corpus(DATA / f"train/{name}.jsonl.gz") if r.get("time")]
    labels = Classifier.load().score([review["text"] for review in reviews]).codes
    days = np.array([review["time"][:10] for review in reviews], "datetime64[D]").astype(int)
    names, brands = np.unique([review["brand"] for review in reviews], return_inverse=True)
    brands, days, labels = (column[labels != UNSCORED] for column in (brands, days, labels))

    def has_change(labels: np.ndarray, last: int) -> bool | None:
        counts, recent = DailyCounts(), (days <= last) & (days > last - SPAN)
        numbers = np.array([counts.number(brand) for brand in names])
        counts.add(numbers[brands[recent]], days[recent], labels[recent], ALL)
        return bool(find_changes(counts, last)) if comparable(counts, last) else None

    def shuffled() -> np.ndarray:
        result = np.empty_like(labels)
        result[np.argsort(brands)] = labels[np.lexsort((rng.random(len(labels)), brands))]
        return result

    for kind, make in ("as dated", labels.copy), ("shuffled", shuffled):
        found = [has_change(make(), last) for last in int(days.max()) - 7 * np.arange(104)]
        yield Line(f"{name}, {kind}", "reported", np.mean([f for f in found if f is not None]))
