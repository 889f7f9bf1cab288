"""Each part of the worker reports here, so that none can die or stall in silence.

A part that stops reporting fails /healthz. One that is blocked by something outside, such as a
receiver or a database, does not, as a restart would not help. Both show in the metrics.
"""

import logging
import time

from prometheus_client import Gauge

from stream_app.metrics import REGISTRY

AGE = Gauge("fervor_part_age_seconds", "Since the part last reported.", ["part"], registry=REGISTRY)
BLOCKED = Gauge(
    "fervor_part_blocked",
    "1 while it waits for something outside.",
    ["part"],
    registry=REGISTRY,
)
PARTS: dict[str, "Part"] = {}
log = logging.getLogger(__name__)


class Part:
    """Watched from its making. It reports every few seconds, also when it has nothing to do."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.blocked_by: str | None = None
        self._reported = time.monotonic()
        PARTS[name] = self
        AGE.labels(name).set_function(self.age)
        BLOCKED.labels(name).set_function(lambda: self.blocked_by is not None)

    def progressed(self, next_report: float = 0) -> None:
        """Its loop went round, and did what there was to do. Its next step may take so long."""
        if self.blocked_by:
            log.info("%s goes on", self.name)
        self.blocked_by, self._reported = None, time.monotonic() + next_report

    def blocked(self, reason: str, next_try: float = 0) -> None:
        """It waits for something outside, and reports again after `next_try` seconds."""
        if reason != self.blocked_by:
            log.warning("%s is blocked: %s", self.name, reason)
        self.blocked_by, self._reported = reason, time.monotonic() + next_try

    def age(self) -> float:
        return max(time.monotonic() - self._reported, 0)


def stalled(timeout: float) -> list[Part]:
    return [part for part in PARTS.values() if part.age() > timeout]
