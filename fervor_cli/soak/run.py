"""The course of a soak run."""

import contextlib
import dataclasses
import itertools
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from fervor.errors import FervorError
from fervor_cli.process import frozen
from fervor_cli.soak.audit import Audit
from fervor_cli.soak.faults import FAULTS, Deployment
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.embedded import EmbeddedBroker
from stream_app.kafka.feed import publish
from stream_app.kafka.progress import Progress
from stream_app.kafka.reader import Reader
from stream_app.kafka.topics import all_topics
from stream_app.settings import Settings

LONGEST_ROUND = 50_000  # reviews: the embedded broker holds these, and all their alerts twice
PATIENCE = 180  # seconds for the workers to recover and finish a round
FLAT = 1.1


@dataclasses.dataclass
class Report:
    faults: Counter[str]
    expected: int
    lost: int
    wrong: int
    repeated: int
    megabytes: list[float]  # of the worker that lived throughout, after each round

    @property
    def memory(self) -> tuple[float, float]:
        """The highest in the first half of the run, and in all of it."""
        return max(self.megabytes[: len(self.megabytes) // 2 + 1]), max(self.megabytes)

    @property
    def flat(self) -> bool:
        return self.memory[1] <= FLAT * self.memory[0]


def soak(reviews: int, faults: int, seed: int, tell: Callable[[str], None]) -> Report:
    """The stream goes in rounds. Each is sent, struck by a fault, worked off and counted."""
    chance = random.Random(seed)
    settings = Settings(partitions=16, session_timeout=6)
    rounds = max(faults, -(-reviews // LONGEST_ROUND))
    plan: list[str | None] = [*itertools.islice(itertools.cycle(FAULTS), faults)]
    plan += [None] * (rounds - faults)
    chance.shuffle(plan)
    audit, megabytes = Audit(settings, reviews, chance), []
    with contextlib.ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "workers.log")
        broker = stack.enter_context(EmbeddedBroker(all_topics(settings), settings.partitions))
        cluster = Cluster(dataclasses.replace(settings, broker=broker.address))
        deployment = stack.enter_context(
            contextlib.closing(Deployment(broker, cluster.settings, log))
        )
        progress = stack.enter_context(contextlib.closing(Progress(cluster)))
        reader = stack.enter_context(Reader(cluster, *filter(None, audit.topics)))
        for number, fault in enumerate(plan):
            first, last = reviews * number // rounds, reviews * (number + 1) // rounds
            values = [audit.write() for _ in range(first, last)]
            for worker in deployment.workers:
                worker.wait_until_ready()
            with frozen(deployment.workers):
                publish(cluster, values)
                ends = progress.ends()
            if fault:
                time.sleep(chance.random() * len(values) / 200_000)  # into the round's first part
                FAULTS[fault](deployment)
            _finish(deployment, progress, ends)
            for message in reader.until_now():
                audit.receive(message)
            megabytes.append(
                deployment.workers[0].metric("fervor_process_resident_memory_bytes") / 1e6
            )
            tell(f"{last:>11,} reviews, {audit.lost():,} lost, {fault or 'no fault'}")
    struck = Counter(filter(None, plan))
    return Report(struck, audit.expected(), audit.lost(), audit.wrong, audit.repeated(), megabytes)


def _finish(deployment: Deployment, progress: Progress, ends: list[int]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not progress.reached(ends):
        for worker in deployment.workers:
            worker.check_running()
        if time.monotonic() > deadline:
            raise FervorError(f"The workers did not recover in {PATIENCE} seconds.")
        time.sleep(0.1)
