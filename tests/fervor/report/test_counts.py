from collections import Counter

import numpy as np

from fervor.labels import THEMES
from fervor.report import counts as module
from fervor.report.counts import ALL, UNDATED, DailyCounts


def test_spellings_of_a_brand_are_one_and_themes_add_no_reviews():
    counts = DailyCounts.of(
        [
            ("Acme", 10, "very_negative", None, 3),
            ("ACME ", 10, "very_negative", None, 2),
            ("acme", 10, "very_negative", "billing", 4),
            ("", -5, "neither", None, 7),
            ("", UNDATED, "neither", None, 1),
        ]
    )
    assert counts.brands == ["Acme", ""]
    assert counts.by_brand().tolist() == [[5, 0, 0], [0, 0, 8]]
    assert counts.by_theme(0)[0, [THEMES.index("billing"), ALL]].tolist() == [4, 5]
    assert np.array(counts.by_day()).tolist() == [[-5, 10], [7, 5]]


def test_sums_are_those_of_the_rows_however_they_came(monkeypatch):
    monkeypatch.setattr(module, "_LEAST_TO_MERGE", 50)
    rows = np.random.default_rng(0).integers([4, 30, 3], size=(2000, 3))
    counts = DailyCounts()
    for part in np.array_split(rows, 37):
        counts.add(*part.T, ALL)
    weeks = Counter((b, (day - 2) // 7, label) for b, day, label in rows.tolist())
    expected = [[weeks[3, week, label] for label in range(3)] for week in range(3)]
    assert counts.by_period(3, range(2, 23), 7).tolist() == expected
