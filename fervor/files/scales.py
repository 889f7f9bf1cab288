"""The scale of a file's ratings, which only their whole column can settle."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import pyarrow.compute as pc

from fervor.errors import FervorError
from fervor.files.cells import Cells
from fervor.files.layout import Layout, Tell
from fervor.files.values import parse_rating

STRAYS = 0.01  # the share of ratings that may be off their scale, as slips
Rating = tuple[float, float]  # a number from 1, and its scale


class Scale(NamedTuple):
    top: float  # of the ratings that state none
    zero_is_lowest: bool | None

    def read(self, cell: str | None) -> Rating | None:
        if not (rating := parse_rating(cell)):
            return None
        number, top = rating[0], rating[1] or self.top
        if not 0 <= number <= top:
            return None
        if self.zero_is_lowest and top % 5:  # 0 to 4 is 1 to 5
            return number + 1, top + 1
        lowest = top != 5 if self.zero_is_lowest is None else self.zero_is_lowest
        return (number or 1, top) if number or lowest else None


def find_scale(parts: Iterable[Cells], layout: Layout, tell: Tell) -> Scale:
    """A cell's own scale ("4/5") comes first, then the layout's, then what the numbers show."""
    counts = _count(parts)
    stated = {top for _, top in counts if top}
    bare = Counter({number: count for (number, top), count in counts.items() if not top})
    top = layout.scale or (stated.pop() if len(stated) == 1 else _usual_top(bare))
    if top is None or not _within(bare, top):
        raise FervorError(
            f"The ratings run from {min(bare):g} to {max(bare):g}, so their scale is unclear. "
            f"Give the highest possible rating, as in {layout.spell(scale=10)}."
        )
    if layout.zero_is_lowest is not None:
        return Scale(top, layout.zero_is_lowest)
    if top == 5 and not layout.scale and bare[0] > max(bare[1], 10):
        raise FervorError(
            f"{bare[0]:,} ratings are 0, which may be the worst or no rating at all. Give "
            f"{layout.spell(zero_is_lowest=True)} or {layout.spell(zero_is_lowest=False)}."
        )
    from_zero = top != 5 and any(number == 0 for number, _ in counts)
    if top != 5:
        tell(f"Ratings run from {0 if from_zero else 1} to {top:g}.")
    return Scale(top, from_zero or None)


def shows_scale(cells: Cells) -> bool:
    """Whether these rows have both ends of a scale, as few parts of a sorted file do."""
    if cells.layout.scale and not cells.layout.scale % 5:  # on any other, a 0 shifts the rest
        return True
    bare = {number for number, top in _count([cells]) if not top}
    return not bare or (min(bare), max(bare)) in ((1, 5), (0, 10), (1, 10))


def _count(parts: Iterable[Cells]) -> Counter[tuple[float, float | None]]:
    """By number and stated scale. Those with no text beside them may be sums, and are left out."""
    counts: Counter[tuple[float, float | None]] = Counter()
    for cells in parts:
        has_text = pc.not_equal(cells["text"], "")
        ratings = cells["rating"].filter(has_text) if has_text.true_count else cells["rating"]
        for entry in pc.value_counts(ratings).to_pylist():
            if rating := parse_rating(entry["values"]):
                counts[rating] += entry["counts"]
    return counts


def _usual_top(numbers: Counter[float]) -> float | None:
    high = max(numbers, default=5)
    if high == 4 and numbers[0]:
        return 4
    if _within(numbers, 5) and (high > 1 or min(numbers) == 1):  # not 0 and 1, nor shares
        return 5
    return 10 if numbers[10] and any(5 < number < 10 for number in numbers) else None


def _within(numbers: Counter[float], top: float) -> bool:
    off = sum(count for number, count in numbers.items() if not 0 <= number <= top)
    return off <= STRAYS * numbers.total()
