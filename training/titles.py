"""Keeping titles from giving the answer away in training."""

import re
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from training.corpus import Corpus

_NUMBER = (
    r"(?:[1-5](?:[.,]\d)?|one|two|three|four|five|une?|deux|trois|quatre|cinq|eine?|zwei|drei"
    r"|vier|fünf|una|dos|tres|cuatro|cinco|due|tre|quattro|cinque)"
)
_STARS = r"(?:stars?|étoiles?|sterne?n?|estrellas?|stell[ae])"
# Shops write "Five Stars" where a review has no title, or "5.0 out of 5 stars" before one.
_RATING_IN_TITLE = re.compile(
    rf"^\W*(?:{_NUMBER}[\s-]*{_STARS}|\d\d?\s*/\s*(?:5|10)|[★☆⭐]+)\W*$"
    rf"|^\s*{_NUMBER}\s+(?:out of|von|sur|de|su)\s+5\s+{_STARS}\s*",
    re.IGNORECASE,
)
# A title often gives the verdict away, and a model that always had one would not learn to read on.
KEPT = 0.3


def without_rating(title: str) -> str:
    return _RATING_IN_TITLE.sub("", title)


def with_some_titles(corpus: "Corpus", rng: np.random.Generator) -> list[str]:
    skipped = corpus.title_lengths * (rng.random(len(corpus)) >= KEPT)
    return [text[skip:] for text, skip in zip(corpus.texts, skipped.tolist(), strict=True)]
