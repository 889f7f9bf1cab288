"""Workers, or their peer, as processes on an embedded broker of their own. Linux only."""

import contextlib
import dataclasses
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from confluent_kafka import TopicPartition

from benchmarks.peer import reviews, stars
from fervor_cli.process import WORKER, WorkerProcess, free_port, frozen
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.embedded import EmbeddedBroker
from stream_app.kafka.feed import publish
from stream_app.kafka.progress import Progress
from stream_app.kafka.reader import Reader
from stream_app.kafka.topics import all_topics
from stream_app.settings import Settings

PEER = (sys.executable, "-m", "benchmarks.worker_peer")


def messages(length: str, count: int, first_id: int = 0) -> list[bytes]:
    """Real reviews as JSON, each with an id, one of 200 brands, its own time and a rating.

    Each length has its own brands, or a change of length would be a spike for all of them.
    """
    chance = random.Random(first_id)
    return [
        json.dumps(
            {
                "id": f"r{n}",
                "text": review["text"],
                "brand": f"{length} {chance.randrange(200)}",
                "time": datetime.now(UTC).isoformat(),
                "rating": stars(review),
            }
        ).encode()
        for n, review in enumerate(reviews(length, count), first_id)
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
        """The CPU seconds that a backlog takes, and the wall seconds to its last alert.

        It must fit the broker.
        """
        with frozen(self.workers):
            publish(self.cluster, values)
            ends = self.progress.ends()
            cpu, start = self.cpu_seconds(), time.time()
        while not self.progress.reached(ends):
            for worker in self.workers:
                worker.check_running()
            time.sleep(0.05)
        while True:  # brand monitoring comes after the commit, and counts too
            before = self.cpu_seconds()
            time.sleep(0.3)
            if self.cpu_seconds() - before < 0.02:
                return before - cpu, self._last_alert() - start

    def _last_alert(self) -> float:
        """When it was produced, in epoch seconds. The commit comes later, on a timer."""
        with Reader(self.cluster, self.cluster.settings.very_positive_topic) as reader:
            spans = reader.spans().items()
            lasts = [TopicPartition(*place, end - 1) for place, (_, end) in spans if end]
            reader.consumer.assign(lasts)
            return max(m.timestamp()[1] for m in reader.consumer.consume(len(lasts), 60)) / 1000


@contextlib.contextmanager
def rig(
    command: Sequence[str] = WORKER, workers: int = 1, partitions: int = 8, **changes: Any
) -> Iterator[Rig]:
    """Workers with default settings but for `changes`, or a peer, once they are at work."""
    with contextlib.ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "log")
        broker = stack.enter_context(EmbeddedBroker(all_topics(Settings()), partitions))
        settings = Settings(broker=broker.address, **changes)
        cluster, started = Cluster(settings), []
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
