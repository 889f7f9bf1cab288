import numpy as np
import pytest

from stream_app.metrics import REGISTRY
from stream_app.scoring.offsets import Offsets


@pytest.mark.parametrize(
    ("committed", "read", "log_start", "expired"),
    [
        (10, [10, 11, 12], 0, 0),
        (10, [10, 11, 12], 13, 0),  # deleted just after they were read
        (10, [50, 51], 50, 40),
        (10, [10, 11, 50], 50, 38),  # while the worker lagged
        (10, [14, 90], 5, 0),  # compaction, or transactions
        (10, [22, 90], 20, 10),
        (-1001, [50], 50, 0),  # a new group has missed nothing
    ],
)
def test_only_what_was_deleted_unread_counts_as_expired(committed, read, log_start, expired):
    before = REGISTRY.get_sample_value("fervor_expired_reviews_total")
    offsets = Offsets()
    offsets.committed[3] = committed
    offsets.add(np.full(len(read), 3), np.array(read))
    assert offsets.take(lambda partition: log_start) == {3: read[-1] + 1}
    assert offsets.take(lambda partition: log_start) == {}
    assert REGISTRY.get_sample_value("fervor_expired_reviews_total") - before == expired
