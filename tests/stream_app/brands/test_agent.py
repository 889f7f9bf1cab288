"""Real workers on a broker."""

import itertools
from contextlib import closing
from datetime import UTC, datetime

from stream_app.kafka.feed import Progress
from stream_app.kafka.topics import tallies_topic
from tests.support.stream import ANGRY, MILD, wait_until
from tests.support.tallies import START

BRANDS = ["Acme", "Bolt", "Cirrus", "Dune", None]
STEADY = ([ANGRY] + [MILD] * 19) * 8
numbers = itertools.count()


def send(stream, texts):
    """Each text for each brand. Returns once brand monitoring has dealt with them."""
    stream.send(
        {"text": text, "brand": brand, "time": datetime.fromtimestamp(START + n, UTC).isoformat()}
        for (text, brand), n in zip(itertools.product(texts, BRANDS), numbers, strict=False)
    )
    stream.wait_until_done()
    group = f"{stream.settings.group}.brands"
    with closing(Progress(stream.cluster, tallies_topic(stream.settings), group)) as progress:
        ends = progress.ends()
        wait_until(lambda: progress.reached(ends))


def one_spike_each(stream):
    spikes = stream.read(stream.settings.spikes_topic)
    assert sorted(str(spike["brand"]) for spike in spikes) == sorted(map(str, BRANDS))
    return spikes


def test_history_and_episodes_survive_kill_9(stream):
    worker = stream.start_worker()
    send(stream, STEADY[:80])  # saved in the Table
    send(stream, STEADY[80:])  # not saved yet, but in the tallies
    worker.kill()

    worker = stream.start_worker()
    send(stream, [ANGRY] * 20)
    for spike in one_spike_each(stream):
        assert (spike["label"], spike["usual_share"]) == ("very_negative", 0.05)
        assert [(r["text"], r.get("brand")) for r in spike["examples"]] == [(ANGRY, spike["brand"])]
    assert worker.metric("fervor_spikes_total", label="very_negative") == len(BRANDS)
    worker.kill()

    stream.start_worker()
    send(stream, [ANGRY] * 40)
    one_spike_each(stream)


def test_history_and_episodes_follow_a_brand_to_another_worker_and_back(stream):
    first = stream.start_worker()
    send(stream, STEADY)
    second = stream.start_worker()
    wait_until(lambda: send(stream, [MILD]) or second.metric("fervor_brands"))

    send(stream, [ANGRY] * 20)
    one_spike_each(stream)
    assert first.metric("fervor_spikes_total") and second.metric("fervor_spikes_total")

    assert second.stop() == 0
    send(stream, [ANGRY] * 40)
    one_spike_each(stream)
    assert first.metric("fervor_brands") == len(BRANDS)
