"""Each brand's shares over time, from the latest tallies."""

import contextlib
from collections.abc import Iterable

import msgspec
import numpy as np
from numpy.typing import NDArray

from fervor.labels import NEITHER, UNSCORED, VERY_NEGATIVE, VERY_POSITIVE
from stream_app.brands import tally
from stream_app.messages.shapes import Spike

KEPT = 200_000  # reviews
SHOWN = VERY_NEGATIVE, VERY_POSITIVE, NEITHER
CHARTS, NAMES = 12, 200
MOST_PERIODS, REVIEWS_A_PERIOD = 30, 3


class Chart(msgspec.Struct):
    """`periods` divide the time from `start` to `stop` evenly. Each is a count for each label."""

    brand: str
    start: float
    stop: float
    periods: list[list[int]]
    spikes: list[Spike]


class Overview(msgspec.Struct):
    names: list[str]
    charts: list[Chart]


class Shares:
    def __init__(self) -> None:
        self._names: dict[int, str] = {}
        self._brands = np.zeros(0, np.int64)
        self._rows = np.zeros(0, tally.ROW)

    def keep(self, values: Iterable[bytes]) -> None:
        tallies = []
        for value in values:
            with contextlib.suppress(msgspec.DecodeError):
                tallies.append(tally.decode(value))
        if not tallies:
            return
        names = [name for each in tallies for name in each.brands]
        hashes = tally.brand_hashes(names)
        self._names.update(zip(hashes.tolist(), names, strict=True))
        sizes = [size for each in tallies for size in each.sizes]
        self._brands = np.append(self._brands, np.repeat(hashes, sizes))[-KEPT:]
        packed = b"".join([self._rows.tobytes(), *(each.packed_rows for each in tallies)])
        self._rows = np.frombuffer(packed, tally.ROW)[-KEPT:]
        if len(self._names) > KEPT:
            self._names = {h: self._names[h] for h in np.unique(self._brands).tolist()}

    def overview(self, search: str, spikes: list[Spike]) -> Overview:
        """Of the brands with `search` in their name: those with a spike, then the busiest."""
        scored = self._rows["code"] != UNSCORED
        hashes, counts = np.unique(self._brands[scored], return_counts=True)
        busiest = map(self._names.__getitem__, hashes[np.argsort(-counts, kind="stable")].tolist())
        search = search.casefold()
        names = dict.fromkeys(name for name in busiest if search in name.casefold())
        spiking = [spike.brand or "" for spike in spikes if (spike.brand or "") in names]
        chosen = list(dict.fromkeys([*spiking, *names]))[:NAMES]
        charts = [
            _chart(name, self._rows[scored & (self._brands == hash)], spikes)
            for name, hash in zip(chosen, tally.brand_hashes(chosen[:CHARTS]), strict=False)
        ]
        return Overview(sorted(filter(None, chosen), key=str.casefold), charts)


def _chart(brand: str, rows: tally.Rows, spikes: list[Spike]) -> Chart:
    rows = rows[np.unique(rows["key"], return_index=True)[1]]  # a repeat counts once
    start, stop = float(rows["time"].min()), float(rows["time"].max())
    count = int(np.clip(len(rows) // REVIEWS_A_PERIOD, 1, MOST_PERIODS)) if stop > start else 1
    period: NDArray[np.int64] = ((rows["time"] - start) * count / (stop - start or 1)).astype(int)
    period = np.minimum(period, count - 1)
    periods = np.transpose([np.bincount(period[rows["code"] == c], minlength=count) for c in SHOWN])
    own = [spike for spike in spikes if (spike.brand or "") == brand]
    return Chart(brand, start, stop, periods.tolist(), own)
