"""The registry that /metrics serves. Each part of the app declares its own metrics on it."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from prometheus_client import CollectorRegistry, ProcessCollector, disable_created_metrics
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

disable_created_metrics()
REGISTRY = CollectorRegistry()
ProcessCollector(namespace="fervor", registry=REGISTRY)


class BulkCounter(Collector):
    """A counter whose series are the cells of `counts`, which has an axis for each label."""

    def __init__(self, name: str, help: str, **labels: Sequence[str]) -> None:
        self._name, self._help, self._labels = name, help, labels
        self.counts = np.zeros([*map(len, labels.values())], np.int64)
        REGISTRY.register(self)

    def count(self, *indices: NDArray[np.integer]) -> None:
        """One for each entry of the arrays, which give each label's value by its index."""
        cells = np.ravel_multi_index(indices, self.counts.shape)
        self.counts += np.bincount(cells, minlength=self.counts.size).reshape(self.counts.shape)

    def collect(self) -> Iterator[CounterMetricFamily]:
        family = CounterMetricFamily(self._name, self._help, labels=list(self._labels))
        series = itertools.product(*self._labels.values())
        for values, count in zip(series, self.counts.ravel().tolist(), strict=True):
            family.add_metric(values, count)
        yield family


class BulkHistogram(Collector):
    """A histogram that takes whole arrays. The library's own costs a microsecond a value."""

    def __init__(self, name: str, help: str, buckets: Sequence[float]) -> None:
        self._name, self._help = name, help
        self._bounds = np.array([*buckets, np.inf])
        self._counts = np.zeros(len(self._bounds), np.int64)
        self._sum = 0.0
        REGISTRY.register(self)

    def observe(self, values: NDArray[np.float64]) -> None:
        self._counts += np.bincount(self._bounds.searchsorted(values), minlength=len(self._bounds))
        self._sum += values.sum()

    def collect(self) -> Iterator[HistogramMetricFamily]:
        bounds = [*map(str, self._bounds[:-1]), "+Inf"]
        buckets = list(zip(bounds, self._counts.cumsum().tolist(), strict=True))
        yield HistogramMetricFamily(self._name, self._help, buckets, self._sum)
