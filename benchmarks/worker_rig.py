"""Workers, or their peer, as processes on Apache Kafka. Linux only.

The broker is the one that FERVOR_TEST_BROKER names, or else one of the run's own.
"""

import atexit
import contextlib
import dataclasses
import functools
import json
import os
import random
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from confluent_kafka import TopicPartition

from benchmarks.peer import mixed_reviews, reviews, stars
from fervor_cli.local_kafka.cluster import LocalKafka
from fervor_cli.process import WORKER, WorkerProcess, free_port, frozen
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.feed import publish
from stream_app.kafka.progress import Progress
from stream_app.kafka.reader import Reader
from stream_app.kafka.topics import all_topics
from stream_app.settings import FIELDS, Settings

PEER = (sys.executable, "-m", "benchmarks.worker_peer")


def messages(length: str, count: int, first_id: int = 0, mixed: bool = False) -> list[bytes]:
    """Real reviews as JSON, each with an id, one of 200 brands, its own time and a rating.

    Each kind has its own brands, or a change of kind would be a spike for all of them.
    """
    chance = random.Random(first_id)
    return [
        json.dumps(
            {
                "id": f"r{n}",
                "text": review["text"],
                "brand": f"{length} {mixed:d} {chance.randrange(200)}",
                "time": datetime.now(UTC).isoformat(),
                "rating": stars(review),
            }
        ).encode()
        for n, review in enumerate((mixed_reviews if mixed else reviews)(length, count), first_id)
    ]


@dataclasses.dataclass
class Rig:
    cluster: Cluster
    progress: Progress
    workers: list[WorkerProcess]

    def cpu_seconds(self) -> float:
        """Of all threads of all the workers, in user and system mode."""
        # How Linux names another process's CPU clock.
        return sum(time.clock_gettime(~w.process.pid << 3 | 2) for w in self.workers)

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.workers[0].process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def work_off(self, values: list[bytes]) -> tuple[float, float]:
        """The CPU seconds that a backlog takes, and the wall seconds to its last alert."""
        with frozen(self.workers):
            publish(self.cluster, values)
            ends = self.progress.ends()
            cpu, start = self.cpu_seconds(), time.time()
        while not self.progress.reached(ends):
            for worker in self.workers:
                worker.check_running()
            time.sleep(0.1)
        while True:  # brand monitoring comes after the commit, and counts too
            before = self.cpu_seconds()
            time.sleep(0.3)
            if self.cpu_seconds() - before < 0.02:
                return before - cpu, self.last_alert() - start

    def last_alert(self) -> float:
        """When it was produced, in epoch seconds. The commit comes later, on a timer."""
        with Reader(self.cluster, self.cluster.settings.very_positive_topic) as reader:
            spans = reader.spans().items()
            reader.consumer.assign([TopicPartition(*p, max(end - 9, 0)) for p, (_, end) in spans])
            return max(message.timestamp()[1] for message in reader.until_now()) / 1000


@functools.cache
def broker() -> str:
    if address := os.environ.get("FERVOR_TEST_BROKER"):
        return address
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    return stack.enter_context(LocalKafka(folder)).address


@contextlib.contextmanager
def rig(
    command: Sequence[str] = WORKER, workers: int = 1, partitions: int = 8, **changes: Any
) -> Iterator[Rig]:
    """Workers with default settings but for `changes`, or a peer, once they are at work."""
    with contextlib.ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "log")
        group = f"benchmark-{uuid.uuid4().hex[:8]}"
        topics = {n: f"{group}.{f.default}" for n, f in FIELDS.items() if n.endswith("_topic")}
        settings = Settings(broker(), group=group, partitions=partitions, **topics | changes)
        cluster, started = Cluster(settings), []
        cluster.create_topics()
        stack.callback(_delete_topics, cluster)
        for _ in range(workers):
            own = dataclasses.replace(settings, web_port=free_port())
            started.append(WorkerProcess(own, log, command))
            stack.callback(started[-1].kill)
        if command[: len(PEER)] != PEER:
            for worker in started:
                worker.wait_until_ready()
        running = Rig(cluster, stack.enter_context(contextlib.closing(Progress(cluster))), started)
        for n in range(2):
            running.work_off(messages("medium", 2000, first_id=-2000 * (n + 1)))
        yield running


def _delete_topics(cluster: Cluster) -> None:
    wait(cluster.admin().delete_topics(list(all_topics(cluster.settings))).values())
