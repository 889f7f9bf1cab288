"""How many reviews each brand had each day, by label and theme."""

from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np

from fervor.labels import LABELS, THEMES, UNSCORED
from fervor.review import brand_key

# Days count from 1970, in UTC.
_EPOCH = date(1970, 1, 1).toordinal()
UNDATED = -_EPOCH
ALL = len(THEMES)  # in place of a theme's index: every review, whatever it is about
# Of brand, day, label and theme. Few of its cells are in use, and only those are kept.
_SHAPE = 2**30, date.max.toordinal() + 1, UNSCORED, ALL + 1
_CELLS_OF_BRAND = int(np.prod(_SHAPE[1:]))
_LEAST_TO_MERGE = 200_000


def to_date(day: int) -> date:
    return date.fromordinal(day + _EPOCH)


def to_day(when: date) -> int:
    return when.toordinal() - _EPOCH


class DailyCounts:
    """Its size goes with the brands and their days, however many the reviews."""

    def __init__(self) -> None:
        self.brands: list[str] = []  # as first spelt; "" for the reviews that name none
        self._numbers: dict[str | None, int] = {}  # by each spelling, and by their key
        self._cells, self._reviews = np.empty((2, 0), np.int64)
        self._added: list[tuple[np.ndarray, np.ndarray]] = []

    @classmethod
    def of(cls, rows: Iterable[tuple[str, int, str, str | None, int]]) -> "DailyCounts":
        """A row has a brand, a day, a label, a theme or None for all, and a number of reviews."""
        counts, themes = cls(), (*THEMES, None)
        numbers = (
            (counts.number(brand), day, LABELS.index(label), themes.index(theme), reviews)
            for brand, day, label, theme, reviews in rows
        )
        counts.add(*np.fromiter(numbers, (np.int64, 5)).T)
        return counts

    def number(self, brand: str | None) -> int:
        """Its place in `brands`, the same for each of its spellings."""
        if brand not in self._numbers:
            key = brand_key(brand)
            self._numbers[brand] = self._numbers.setdefault(key, len(self.brands))
            if self._numbers[brand] == len(self.brands):
                self.brands.append(brand if brand and key else "")
        return self._numbers[brand]

    def add(self, brands: Any, days: Any, labels: Any, themes: Any, reviews: Any = 1) -> None:
        """Each is an array of numbers, or one number for all."""
        cells = np.ravel_multi_index((brands, days + _EPOCH, labels, themes), _SHAPE)
        self._added.append((np.ravel(cells), np.broadcast_to(reviews, np.size(cells))))
        if sum(len(cells) for cells, _ in self._added) > max(len(self._cells), _LEAST_TO_MERGE):
            self._merge()

    def by_day(self) -> tuple[np.ndarray, np.ndarray]:
        """The days that have reviews, in order, and how many."""
        _, days, _, themes, reviews = self._select()
        dated = (days != UNDATED) & (themes == ALL) & (reviews > 0)
        days, places = np.unique(days[dated], return_inverse=True)
        return days, _sum((places,), reviews[dated], days.shape)

    def by_brand(self, days: range | None = None) -> np.ndarray:
        """[brand, label], in these days or in all."""
        brands, _, labels, themes, reviews = self._select(days=days)
        return _sum((brands, labels), reviews * (themes == ALL), (len(self.brands), UNSCORED))

    def by_theme(self, brand: int, days: range | None = None) -> np.ndarray:
        """[label, theme or ALL]."""
        _, _, labels, themes, reviews = self._select(brand, days)
        return _sum((labels, themes), reviews, _SHAPE[2:])

    def by_period(self, brand: int | None, days: range, length: int = 1) -> np.ndarray:
        """[period of `length` days, label], of a brand or of all."""
        _, day, labels, themes, reviews = self._select(brand, days)
        places = (day - days.start) // length, labels
        return _sum(places, reviews * (themes == ALL), (len(days) // length, UNSCORED))

    def _select(self, brand: int | None = None, days: range | None = None) -> list[np.ndarray]:
        self._merge()
        own = slice(None)
        if brand is not None:
            own = slice(*self._cells.searchsorted(np.array([brand, brand + 1]) * _CELLS_OF_BRAND))
        cells, reviews = self._cells[own], self._reviews[own]
        if days is not None:
            day = cells % _CELLS_OF_BRAND // (_SHAPE[2] * _SHAPE[3]) - _EPOCH
            inside = (day >= days.start) & (day < days.stop)
            cells, reviews = cells[inside], reviews[inside]
        brands, ordinals, labels, themes = np.unravel_index(cells, _SHAPE)
        return [brands, ordinals - _EPOCH, labels, themes, reviews]

    def _merge(self) -> None:
        if self._added:
            parts = zip((self._cells, self._reviews), *self._added, strict=True)
            cells, reviews = map(np.concatenate, parts)
            self._cells, places = np.unique(cells, return_inverse=True)
            self._reviews, self._added = _sum((places,), reviews, self._cells.shape), []


def _sum(places: tuple[np.ndarray, ...], reviews: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    sums = np.zeros(shape, np.int64)
    np.add.at(sums, places, reviews)
    return sums
