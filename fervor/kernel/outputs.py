"""What the kernel writes: arrays of records with named fields, a record for each text."""

import numpy as np

from fervor.kernel.tables import COUNTS
from fervor.labels import UNSCORED_REASONS

PHRASES = 3

# `reason` is an index into REASONS.
REASONS = (None, *UNSCORED_REASONS)
EMPTY, TOO_LONG, OTHER_LANGUAGE, NO_KNOWN_WORDS = map(
    REASONS.index, ("empty", "too_long", "other_language", "no_known_words")
)

RESULT = np.dtype(
    [("very_negative", "f8"), ("very_positive", "f8"), ("label", "u1"), ("reason", "u1")],
    align=True,
)

# The phrases come heaviest first, and one that is not in use weighs 0. Spans are in characters.
EXPLANATION = np.dtype(
    [
        ("weights", "f8", PHRASES),
        ("starts", "i4", PHRASES),
        ("ends", "i4", PHRASES),
        ("lexicon", "f4", 2 * COUNTS),  # the counts, then their proportions
    ],
    align=True,
)
