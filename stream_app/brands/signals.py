"""The shares that are watched: each end's, then that of the complaints about each theme.

A complaint is a very negative review. In a mask of signals, bit `i` stands for signal `i`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fervor.labels import ENDS, THEME_MASK, THEMES, VERY_NEGATIVE
from stream_app.brands.tally import Rows

FIRST_THEME = len(ENDS)
SIGNALS = FIRST_THEME + len(THEMES)


def signals_of(code: Any, tags: Any) -> Any:
    """The mask of those that a review counts for. It takes arrays too, and numba compiles it."""
    themes = (code == VERY_NEGATIVE) * (tags & THEME_MASK)
    return (code < FIRST_THEME) * (1 << code) | themes << FIRST_THEME


def counts_for(signal: int, rows: Rows) -> NDArray[np.bool_]:
    return signals_of(rows["code"], rows["tags"]) >> signal & 1 > 0


def label_of(signal: int) -> str:
    return ENDS[signal if signal < FIRST_THEME else VERY_NEGATIVE]


def theme_of(signal: int) -> str | None:
    return THEMES[signal - FIRST_THEME] if signal >= FIRST_THEME else None
