"""What a review can be called, what it can be about, and why it may be left unscored."""

import functools
from collections.abc import Iterable
from typing import Final

# The order of every pair of probabilities, weights or thresholds.
ENDS: Final = ("very_negative", "very_positive")
LABELS: Final = (*ENDS, "neither", "unscored")
VERY_NEGATIVE, VERY_POSITIVE, NEITHER, UNSCORED = range(len(LABELS))

UNSCORED_REASONS: Final = ("empty", "too_long", "other_language", "no_known_words")

# Those of the bundled model. `Classifier.languages` has any model's.
LANGUAGES: Final = ("en", "de", "es", "fr", "it")

THEMES: Final = (
    "service", "quality", "delivery", "waiting", "billing", "price", "software", "account",
    "cleanliness",
)  # fmt: skip
URGENT_KINDS: Final = ("safety", "abuse", "fraud", "legal")

# A tag is a theme or an urgent kind. In a mask of tags, bit `i` stands for `TAGS[i]`.
TAGS: Final = THEMES + URGENT_KINDS


def tag_mask(names: Iterable[str]) -> int:
    return sum(1 << TAGS.index(name) for name in set(names))


@functools.cache
def tag_names(mask: int) -> tuple[str, ...]:
    return tuple(name for bit, name in enumerate(TAGS) if mask >> bit & 1)


THEME_MASK: Final = tag_mask(THEMES)
URGENT_MASK: Final = tag_mask(URGENT_KINDS)
