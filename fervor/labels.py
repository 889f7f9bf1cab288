"""What a review can be called."""

from typing import Final

# The first two are the ends, in the order of every pair of probabilities, weights or thresholds.
LABELS: Final = ("very_negative", "very_positive", "neither", "unscored")
ENDS: Final = LABELS[:2]
VERY_NEGATIVE, VERY_POSITIVE, NEITHER, UNSCORED = range(4)
