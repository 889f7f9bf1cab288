"""The registry that /metrics serves. Each part of the app declares its own metrics on it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from prometheus_client import CollectorRegistry, ProcessCollector, disable_created_metrics
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

disable_created_metrics()
REGISTRY = CollectorRegistry()
ProcessCollector(namespace="fervor", registry=REGISTRY)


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
