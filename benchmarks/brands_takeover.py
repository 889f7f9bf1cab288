"""What 1,000 brands write to the changelog in a day, and what a takeover then costs.

It is the worst case: Kafka has compacted none of that day, the saves are as stale as they get, and
one worker takes over every partition. Linux only.
"""

import itertools
import time
from contextlib import closing

import cramjam
import msgspec
import numpy as np

from benchmarks.peer import Line
from benchmarks.worker_rig import rig
from fervor.review import Review
from fervor_cli.process import WorkerProcess
from stream_app.brands.changelog import page_key
from stream_app.brands.monitor import WINDOW, Monitor
from stream_app.brands.shard import Shard
from stream_app.brands.tally import Tallies, decode
from stream_app.kafka.progress import Progress
from stream_app.kafka.topics import brand_state_topic, tallies_topic
from tests.support.tallies import START, labels, with_themes

BRANDS, PARTITIONS, A_SECOND, DAY = 1000, 8, 100, 86_400


def run(quick: bool) -> list[Line]:
    history = BRANDS * WINDOW * 5 // 4
    monitors = [Monitor() for _ in range(PARTITIONS)]
    for partition, value in _tallies(0, history):
        monitors[partition].add(decode(value))
    unsaved = _until_a_save(history)
    saves = DAY // len(unsaved)

    with rig() as running:
        [worker], settings = running.workers, running.cluster.settings
        worker.stop()
        with closing(Progress(running.cluster, tallies_topic(settings))) as progress:
            ends = progress.ends()
        pages = [
            (partition, page_key(partition, number), msgspec.msgpack.encode(page))
            for partition, monitor in enumerate(monitors)
            for number, page in enumerate(monitor.save(ends[partition]))
        ]
        producer = running.cluster.producer({"compression.type": "zstd"})
        for _ in range(saves // 24 if quick else saves):
            for partition, key, value in pages:
                producer.produce(brand_state_topic(settings), value, key, partition)
            producer.flush()
        for partition, value in itertools.chain(*unsaved):
            producer.produce(tallies_topic(settings), value, None, partition)
        producer.flush()

        with WorkerProcess(worker.settings, worker.log).wait_until_ready() as successor:
            running.workers[:] = [successor]
            cpu, start, due = running.cpu_seconds(), time.time(), len(unsaved) * A_SECOND
            while successor.metric("fervor_brand_reviews_total") < due:
                successor.check_running()
                time.sleep(0.5)
            cpu, took = running.cpu_seconds() - cpu, time.time() - start
            peak = running.peak_megabytes()
    written = saves * sum(len(cramjam.zstd.compress(value)) for *_, value in pages)
    return [
        Line("changelog of 1,000 brands", "MB a day", written / 1e6),
        Line("takeover after that day", "CPU s", cpu),
        Line("takeover after that day", "s", took),
        Line("peak memory in that takeover", "MB", peak),
    ]


def _tallies(first: int, count: int) -> list[tuple[int, bytes]]:
    """Of steady reviews, each with its partition."""
    numbers, codes = first + np.arange(count), labels(first, (count, 0.1)).astype(np.uint8)
    brands = np.random.default_rng(first).integers(BRANDS, size=count)
    reviews = [Review("", f"r{n}", brand=f"B{b}") for n, b in zip(numbers, brands, strict=True)]
    places = np.stack([numbers % PARTITIONS, numbers // PARTITIONS, 10 * numbers], axis=1)
    times, tallies = START + numbers / A_SECOND, Tallies(PARTITIONS)
    tallies.add(reviews, places, times, codes, with_themes(first + 1, codes))
    return [each for sent in tallies.drain(float(times[-1])) for each in sent.items()]


def _until_a_save(first: int) -> list[list[tuple[int, bytes]]]:
    """Each second's tallies, until a partition is due to be saved."""
    shards = [Shard(Monitor(), 0) for _ in range(PARTITIONS)]
    seconds: list[list[tuple[int, bytes]]] = []
    while not any(shard.take_due_save(len(seconds)) for shard in shards):
        seconds.append(_tallies(first + len(seconds) * A_SECOND, A_SECOND))
        for partition, value in seconds[-1]:
            shards[partition].has_read(0, len(value), len(seconds))
    return seconds
