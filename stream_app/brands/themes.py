"""Which themes a spike is about."""

import math

from fervor.labels import ENDS, THEMES, VERY_NEGATIVE
from stream_app.brands.monitor import Rise
from stream_app.brands.signals import FIRST_THEME, counts_for, label_of, theme_of
from stream_app.brands.state import OF_THEMES
from stream_app.brands.uneven import poisson_log_ratio

# A theme has risen if its reviews above the usual number are this share of the spike's, and are
# this unlikely by chance, as a log-likelihood ratio.
LEAST_SHARE, LEAST_LOG_RATIO = 0.2, 3
MOST = 3


def themes_that_rose(rise: Rise) -> tuple[str, ...]:
    """Among the reviews with its label, the largest rise first. A theme's starts with its own."""
    end = ENDS.index(label_of(rise.signal))
    run, before = (rows["tags"][rows["code"] == end] for rows in (rise.run, rise.before))
    least = LEAST_SHARE * counts_for(rise.signal, rise.run).sum()
    excess = {}
    for bit, theme in enumerate(THEMES):
        found, earlier = (int((tags >> bit & 1).sum()) for tags in (run, before))
        reviews = len(rise.before)
        if end == VERY_NEGATIVE:  # complaints have a longer history than the window
            earlier += rise.state["extreme"][FIRST_THEME + bit]
            reviews += rise.state["weight"][OF_THEMES]
        expected = (earlier + 1) / (reviews + 2) * len(rise.run)
        if theme == theme_of(rise.signal):
            excess[theme] = math.inf
        elif found - expected >= least and poisson_log_ratio(found, expected) > LEAST_LOG_RATIO:
            excess[theme] = found - expected
    return tuple(sorted(excess, key=excess.__getitem__, reverse=True)[:MOST])
