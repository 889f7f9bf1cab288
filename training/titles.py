"""Titles without the rating that some shops write into them."""

import re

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


def without_rating(title: str) -> str:
    return _RATING_IN_TITLE.sub("", title)
