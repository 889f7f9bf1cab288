from stream_app.brands.monitor import Monitor
from stream_app.brands.shard import Shard


def saves_in_a_day(size, every):
    shard, saves = Shard(Monitor(), 0), 0
    for second in range(86_400):
        if second % every == 0:
            shard.has_read(second, size, second)
        saves += shard.take_due_save(second)
    return saves


def test_saves_follow_what_a_takeover_would_have_to_read():
    assert saves_in_a_day(size=200, every=86_400) == 1  # before the tally expires
    assert saves_in_a_day(size=200, every=60) <= 24
    assert 24 < saves_in_a_day(size=200, every=1) < 50
    assert 2500 < saves_in_a_day(size=500_000, every=1) <= 2880
