"""Any number of notices in bounded memory: counts, and the few that matter most."""

import heapq
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import chain
from operator import attrgetter

from fervor.review import brand_key
from stream_app.notify.notice import SPIKE, URGENT, Notice
from stream_app.notify.routes import Period

KEPT, COUNTED_BRANDS = 10, 10_000
DIGEST_HOUR = 6  # UTC


class Summary:
    def __init__(self) -> None:
        self.kinds: Counter[str] = Counter()
        self._brands: Counter[str | None] = Counter()
        self.themes: Counter[str] = Counter()
        self.urgent_kinds: Counter[str] = Counter()
        self.urgent: list[Notice] = []  # the latest
        self.spikes: list[Notice] = []  # the latest
        self.alerts: list[Notice] = []  # the surest of the rest

    def __len__(self) -> int:
        return self.kinds.total()

    def add(self, notices: list[Notice]) -> None:
        by_kind: dict[str, list[Notice]] = {}
        for notice in notices:
            by_kind.setdefault(notice.kind, []).append(notice)
        self.kinds.update({kind: len(own) for kind, own in by_kind.items()})
        self._brands.update(map(attrgetter("brand"), notices))
        if len(self._brands) > 2 * COUNTED_BRANDS:
            self._brands = Counter(dict(self._brands.most_common(COUNTED_BRANDS)))
        self.spikes = (self.spikes + by_kind.pop(SPIKE, []))[-KEPT:]
        self.themes.update(chain.from_iterable(n.themes for own in by_kind.values() for n in own))
        urgent = by_kind.pop(URGENT, [])
        self.urgent_kinds.update(chain.from_iterable(notice.urgent for notice in urgent))
        self.urgent = (self.urgent + urgent)[-KEPT:]
        rest = chain(self.alerts, *by_kind.values())
        self.alerts = heapq.nlargest(KEPT, rest, attrgetter("probability"))

    def busiest_brands(self, most: int) -> list[tuple[str | None, int]]:
        """Each in its commonest spelling."""
        names: dict[str, str | None] = {}
        counts: Counter[str | None] = Counter()
        for name, count in self._brands.most_common():
            counts[names.setdefault(brand_key(name), name)] += count
        return counts.most_common(most)


def digest_due(period: Period, earliest: float) -> float:
    """When the digest goes that holds an alert of this time. A weekly one goes on Monday.

    It follows from the alerts alone, so a restart neither skips nor repeats one.
    """
    time = datetime.fromtimestamp(earliest, UTC) - timedelta(hours=DIGEST_HOUR)
    day = time + timedelta(days=1 if period == "daily" else 7 - time.weekday())
    return day.replace(hour=DIGEST_HOUR, minute=0, second=0, microsecond=0).timestamp()
