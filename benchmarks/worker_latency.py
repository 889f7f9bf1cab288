"""From a review's sending to its alert's arrival, at 5,000 reviews a second."""

import time
from collections.abc import Sequence

import msgspec
import numpy as np

from benchmarks.peer import Line
from benchmarks.worker_rig import PEER, Rig, messages, rig
from fervor_cli.process import WORKER
from stream_app.kafka.reader import Reader

RATE = 5000


class Id(msgspec.Struct):
    id: str


class Arrival(msgspec.Struct):
    review: Id


def run(quick: bool) -> list[Line]:
    values = messages("medium", RATE * (4 if quick else 20))
    commands = WORKER, PEER, (*PEER, "--keyed")
    rounds = [[_percentiles(c, values) for c in commands] for _ in range(1 if quick else 3)]
    ours, peer, keyed = np.median(rounds, axis=0)
    return [
        Line("review to alert, p50", "ms", ours[0], peer[0]),
        Line("review to alert, p99", "ms", ours[1], peer[1], "at most 5 ms more"),
        Line("p50, beside a loop that keys by brand", "ms", ours[0], keyed[0]),
        Line("p99, beside a loop that keys by brand", "ms", ours[1], keyed[1]),
    ]


def _percentiles(command: Sequence[str], values: list[bytes]) -> np.ndarray:
    with rig(command) as running:
        return np.percentile(_milliseconds(running, values), [50, 99])


def _milliseconds(running: Rig, values: list[bytes]) -> list[float]:
    """Counted from when each review was due, so that a late sender hides nothing."""
    settings = running.cluster.settings
    producer = running.cluster.producer({"linger.ms": 1})
    producer.list_topics(settings.reviews_topic)
    decode = msgspec.json.Decoder(Arrival).decode
    topics = settings.very_negative_topic, settings.very_positive_topic
    with Reader(running.cluster, *topics, options={"fetch.wait.max.ms": 500}) as reader:
        list(reader.until_now())
        delays, sent, start = [], 0, time.monotonic()
        while (now := time.monotonic() - start) < len(values) / RATE + 1:
            due = min(int(now * RATE), len(values))
            for value in values[sent:due]:
                producer.produce(settings.reviews_topic, value)
            sent = due
            producer.poll(0)
            arrived = reader.poll(0.001)
            now = time.monotonic() - start
            delays += [now - int(decode(m.value()).review.id[1:]) / RATE for m in arrived]
    return [1000 * delay for delay in delays]
