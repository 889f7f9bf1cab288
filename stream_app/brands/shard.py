"""A partition's monitor, how far it has read, and when it is worth saving."""

import math
from dataclasses import dataclass

from stream_app.brands.monitor import Monitor

# A save writes every brand, and a takeover reads the tallies since. So it is due when those would
# take about a second: at so many bytes, where each tally counts as OVERHEAD more than it has.
UNSAVED_BYTES, OVERHEAD = 4_000_000, 2000
# And it comes no sooner and no later than this, in seconds after the first unsaved tally.
SOONEST, LATEST = 30, 3600


@dataclass
class Shard:
    monitor: Monitor
    next_offset: int
    _unsaved: int = 0
    _since: float = math.inf

    def has_read(self, offset: int, size: int, now: float) -> None:
        self.next_offset = offset + 1
        self._unsaved += size + OVERHEAD
        self._since = min(self._since, now)

    def take_due_save(self, now: float) -> bool:
        """Whether to save now. If so, the count starts again."""
        due = now - self._since > (SOONEST if self._unsaved > UNSAVED_BYTES else LATEST)
        if due:
            self._unsaved, self._since = 0, math.inf
        return due
