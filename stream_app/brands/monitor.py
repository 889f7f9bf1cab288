"""The brands of one partition of the tallies, in bounded memory. No Kafka and no clock in here."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fervor.labels import UNSCORED
from fervor.review import brand_key
from stream_app.brands import cusum
from stream_app.brands.signals import counts_for, theme_of
from stream_app.brands.state import NEW, OF_ENDS, PAGES, Brand, Page, pack, pages_of, unpack
from stream_app.brands.tally import FORMAT, ROW, Rows, Tally, unseen
from stream_app.brands.uneven import any_missing, is_only_uneven
from stream_app.brands.window import Counts, merge

WINDOW = 256  # reviews of a brand that are kept in order of time
FRESH = 100  # no spike is raised further back than this many reviews
MAX_BRANDS, MAX_ROWS = 10_000, 100_000


@dataclass
class Rise:
    """`run` is as much of the run as the window holds, and `before` is what came before it."""

    brand: str  # as it is spelled
    signal: int
    reviews: int
    extreme: int
    usual: float
    began: float
    run: Rows
    before: Rows
    state: cusum.State  # the brand's, at the start of its window


class Monitor:
    def __init__(self, key: Callable[[str], str] = brand_key) -> None:
        self.brands: dict[str, Brand] = {}  # by key
        self.too_late = 0
        self._key = key
        self.marks = np.full((PAGES, 0, 2), -1)  # each page's
        self._rows = 0

    @classmethod
    def of(cls, pages: list[Page]) -> Self:
        monitor = cls()
        for number, page in enumerate(pages):
            monitor.load(number, page)
        return monitor

    def add(self, tally: Tally) -> list[Rise]:
        """The spikes that start with this tally. Adding it a second time changes nothing."""
        rows, sizes = tally.rows, np.array(tally.sizes)
        pages = pages_of(map(self._key, tally.brands))
        self._make_room_for(int(rows["partition"].max()) + 1)
        cells = np.repeat(pages, sizes) * self.marks.shape[1] + rows["partition"]
        wanted = unseen(self.marks.reshape(-1, 2), cells, tally) & (rows["code"] != UNSCORED)
        if not wanted.any():
            return []
        rises = self._update(tally.brands, rows, sizes, wanted, WINDOW, tally.made)
        if len(self.brands) > MAX_BRANDS:
            self._evict_brands()
        if self._rows > MAX_ROWS:
            self._shorten_windows()
        return rises

    def add_window(self, name: str, rows: Rows) -> list[Rise]:
        """Takes in rows that were counted under another spelling of the brand."""
        wanted = np.ones(len(rows), np.bool_)
        return self._update([name], rows, np.array([len(rows)]), wanted, WINDOW)

    def save(self, next_offset: int) -> list[Page]:
        pages = [Page(FORMAT, {}, marks, next_offset) for marks in self.marks.tolist()]
        for key, number in zip(self.brands, pages_of(self.brands).tolist(), strict=True):
            pages[number].brands[key] = self.brands[key]
        return pages

    def load(self, number: int, page: Page) -> None:
        """Pages may be of different ages: each knows what it has counted."""
        self.brands |= page.brands
        self._rows += sum(len(window) for _, window in page.brands.values()) // ROW.itemsize
        self._make_room_for(len(page.marks))
        self.marks[number, : len(page.marks)] = np.reshape(page.marks, (-1, 2))

    def _make_room_for(self, partitions: int) -> None:
        if (more := partitions - self.marks.shape[1]) > 0:
            self.marks = np.pad(self.marks, [(0, 0), (0, more), (0, 0)], constant_values=-1)

    def _update(
        self,
        names: list[str],
        new: Rows,
        sizes: Counts,
        wanted: NDArray[np.bool_],
        window: int,
        now: float = 0,
    ) -> list[Rise]:
        keys = list(map(self._key, names))
        states, old_sizes, old = unpack(map(self.brands.get, keys, itertools.repeat(NEW)))
        np.maximum(states["heard"], now, out=states["heard"])
        rows, stops, fresh_from = merge(old, old_sizes, new, sizes, wanted, FRESH)
        settled = states["latest"].copy()
        crossings, starts, too_late = cusum.scan(states, rows, stops, fresh_from, window)

        rises = []
        for brand, signal, at, reviews, extreme, usual, began in crossings:
            first = stops[brand - 1] if brand else 0
            first += rows["time"][first:at].searchsorted(settled[brand])  # past the too late
            start = max(at + 1 - reviews, first)
            before, run = rows[max(start - WINDOW, first) : start], rows[start : at + 1]
            # Late reviews can move the start of an episode to before the row that reported it.
            later = rows[at : stops[brand]]
            if later["reported"][counts_for(signal, later)].any():
                continue
            # A theme's run is most of the window, which leaves too little for the stricter test.
            missing = not theme_of(signal) and any_missing(int(states["partitions"][brand]), later)
            # A run that is in doubt can be borne out by what has come since.
            runs = run, rows[start : at + min(len(later), FRESH)]
            if not all(is_only_uneven(before, each, signal, missing) for each in runs):
                rows["reported"][at] = signal + 1
                counts = reviews, extreme, usual, began
                kept = run.copy(), before.copy(), states[brand].copy()
                rises.append(Rise(names[brand], signal, *counts, *kept))

        self.brands.update(zip(keys, pack(states, rows, starts, stops), strict=True))
        self._rows += int((stops - starts).sum()) - len(old)
        self.too_late += too_late
        return rises

    def _evict_brands(self) -> None:
        """Those not heard of for longest go first.

        Each review of a brand's history counts as a day later, so that a flood of names that come
        once evicts no established brand.
        """
        states, sizes, _ = unpack(self.brands.values())
        reviews = np.minimum(states["seen"][:, OF_ENDS] + sizes, cusum.HISTORY)
        order = np.argsort(states["heard"] + 86_400 * reviews)
        kept = order[-MAX_BRANDS * 3 // 4 :]
        names = list(self.brands)
        self.brands = {names[n]: self.brands[names[n]] for n in kept.tolist()}
        self._rows = int(sizes[kept].sum())

    def _shorten_windows(self) -> None:
        """Their oldest rows pass into the tests' states, so every brand keeps its history."""
        _, sizes, _ = unpack(self.brands.values())
        longer = len(sizes) - np.bincount(sizes).cumsum()  # than 0, 1, 2... rows
        window = int(longer.cumsum().searchsorted(MAX_ROWS * 3 // 4))
        names = list(itertools.compress(self.brands, (sizes > window).tolist()))
        nothing = np.frombuffer(b"", ROW), np.zeros(len(names), np.int64), np.zeros(0, np.bool_)
        self._update(names, *nothing, window)
