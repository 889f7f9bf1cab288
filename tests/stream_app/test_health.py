import time

import pytest

from stream_app import health
from stream_app.metrics import REGISTRY


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(health, "PARTS", {})
    return now


def test_a_silent_part_is_stalled_and_a_blocked_one_is_not(clock, caplog):
    silent, blocked = health.Part("silent"), health.Part("blocked")
    for _ in range(2):
        blocked.blocked("the receiver is down", next_try=60)
    clock[0] = 80
    assert health.stalled(30) == [silent]
    assert REGISTRY.get_sample_value("fervor_part_age_seconds", {"part": "silent"}) == 80
    assert REGISTRY.get_sample_value("fervor_part_blocked", {"part": "blocked"}) == 1
    assert caplog.text.count("the receiver is down") == 1

    clock[0] = 100
    silent.progressed()
    assert health.stalled(30) == [blocked]
    blocked.progressed()
    assert REGISTRY.get_sample_value("fervor_part_blocked", {"part": "blocked"}) == 0
