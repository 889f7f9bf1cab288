"""What a review can be called, and why it may be left unscored."""

from typing import Final

# The order of every pair of probabilities, weights or thresholds.
ENDS: Final = ("very_negative", "very_positive")
LABELS: Final = (*ENDS, "neither", "unscored")
VERY_NEGATIVE, VERY_POSITIVE, NEITHER, UNSCORED = range(len(LABELS))

UNSCORED_REASONS: Final = ("empty", "too_long", "other_language", "no_known_words")
