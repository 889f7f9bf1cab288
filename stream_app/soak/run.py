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
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.embedded import EmbeddedBroker
from stream_app.kafka.feed import Progress, publish
from stream_app.kafka.reader import Reader
from stream_app.kafka.topics import all_topics
from stream_app.process import frozen
from stream_app.settings import Settings
from stream_app.soak.faults import FAULTS, Site
from stream_app.soak.ledger import Ledger

LONGEST_LEG = 50_000  # reviews: the embedded broker holds these, and all their alerts twice
PATIENCE = 180  # seconds for the workers to recover and finish a leg
FLAT = 1.1


@dataclasses.dataclass
class Report:
    faults: Counter[str]
    expected: int
    lost: int
    wrong: int
    repeated: int
    megabytes: list[float]  # of the worker that lived throughout, after each leg

    @property
    def memory(self) -> tuple[float, float]:
        """The highest in the first half of the run, and in all of it."""
        return max(self.megabytes[: len(self.megabytes) // 2 + 1]), max(self.megabytes)

    @property
    def flat(self) -> bool:
        return self.memory[1] <= FLAT * self.memory[0]


def soak(reviews: int, faults: int, seed: int, tell: Callable[[str], None]) -> Report:
    """The stream goes in legs. Each is sent, struck by a fault, worked off and counted."""
    chance = random.Random(seed)
    settings = Settings(partitions=16, session_timeout=6)
    legs = max(faults, -(-reviews // LONGEST_LEG))
    plan: list[str | None] = [*itertools.islice(itertools.cycle(FAULTS), faults)]
    plan += [None] * (legs - faults)
    chance.shuffle(plan)
    ledger, megabytes = Ledger(settings, reviews, chance), []
    with contextlib.ExitStack() as stack:
        log = Path(stack.enter_context(tempfile.TemporaryDirectory()), "workers.log")
        broker = stack.enter_context(EmbeddedBroker(all_topics(settings), settings.partitions))
        cluster = Cluster(dataclasses.replace(settings, broker=broker.address))
        site = stack.enter_context(contextlib.closing(Site(broker, cluster.settings, log)))
        progress = stack.enter_context(contextlib.closing(Progress(cluster)))
        reader = stack.enter_context(Reader(cluster, *filter(None, ledger.topics)))
        for leg, fault in enumerate(plan):
            first, last = reviews * leg // legs, reviews * (leg + 1) // legs
            values = [ledger.write() for _ in range(first, last)]
            for worker in site.workers:
                worker.wait_until_ready()
            with frozen(site.workers):
                publish(cluster, values)
                ends = progress.ends()
            if fault:
                time.sleep(chance.random() * len(values) / 200_000)  # into the leg's first part
                FAULTS[fault](site)
            _finish(site, progress, ends)
            for message in reader.until_now():
                ledger.receive(message)
            megabytes.append(site.workers[0].metric("fervor_process_resident_memory_bytes") / 1e6)
            tell(f"{last:>11,} reviews, {ledger.lost():,} lost, {fault or 'no fault'}")
    struck = Counter(filter(None, plan))
    return Report(
        struck, ledger.expected(), ledger.lost(), ledger.wrong, ledger.repeated(), megabytes
    )


def _finish(site: Site, progress: Progress, ends: list[int]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not progress.reached(ends):
        for worker in site.workers:
            worker.check_running()
        if time.monotonic() > deadline:
            raise FervorError(f"The workers did not recover in {PATIENCE} seconds.")
        time.sleep(0.1)
