"""The ratings of a batch of reviews, as stars out of five."""

import functools
import logging
from typing import Any

from fervor.files.values import parse_rating, stars
from fervor.review import brand_key
from stream_app.messages.times import MOST_BRANDS

WIDEST_SCALE = 100
# A rating above the scale adds 1 to the doubt of its brand, and one within it takes away FADE.
# So a stray few change nothing, and a run of low ratings does not clear a ten-point brand.
FADE, TOLERATED, MOST_DOUBT = 0.05, 2, 50
log = logging.getLogger(__name__)


class RatingReader:
    """Leaves out the bare numbers of a brand that rates on a wider scale: its 4 is not 4 stars."""

    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._stars = functools.lru_cache(1024)(functools.partial(stars, scale=scale))
        self._doubts: dict[str, float] = {}
        self._warned = False

    def settle(self, reviews: list[Any]) -> None:
        """Leaves each review's `rating` in stars, or None."""
        if (distinct := {review.rating for review in reviews}) == {None}:
            return
        read = {given: self._stars(given) for given in distinct}
        if self._doubts or any(self._is_above(given) for given in read if not read[given]):
            self._leave_out_doubtful(reviews)
        for review in reviews:
            review.rating = read.get(review.rating)

    def _is_above(self, given: Any) -> bool:
        return self._scale < _bare_number(given) <= WIDEST_SCALE

    def _leave_out_doubtful(self, reviews: list[Any]) -> None:
        doubts = self._doubts
        if len(doubts) > MOST_BRANDS:
            doubts.clear()
        bare = [(brand_key(r.brand), r) for r in reviews if _bare_number(r.rating)]
        for brand, review in bare:
            doubt = doubts.pop(brand, 0) + (1 if self._is_above(review.rating) else -FADE)
            if doubt > 0:
                doubts[brand] = min(doubt, MOST_DOUBT)
        doubtful = [review for brand, review in bare if doubts.get(brand, 0) > TOLERATED]
        for review in doubtful:
            review.rating = None
        if doubtful and not self._warned:
            self._warned = True
            log.warning(
                "Some brands have ratings of over %g, so their ratings are left out. "
                "Set rating_scale to the highest rating, or send each with its scale, as in 8/10.",
                self._scale,
            )


@functools.lru_cache(1024)
def _bare_number(given: Any) -> float:
    """0 for a rating that states its scale, and for what is none."""
    number, scale = parse_rating(given) or (0, None)
    return 0 if scale else number
