"""The course of a soak run."""

import contextlib
import dataclasses
import itertools
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from confluent_kafka import Producer

from fervor.errors import FervorError
from fervor_cli.local_kafka.cluster import LocalKafka
from fervor_cli.process import frozen
from fervor_cli.soak.audit import Audit, Count, Message
from fervor_cli.soak.faults import FAULTS, ON_EMBEDDED, ON_KAFKA, Deployment
from fervor_cli.soak.receiver import Receiver
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.embedded import EmbeddedBroker
from stream_app.kafka.progress import Progress
from stream_app.kafka.reader import Reader
from stream_app.kafka.topics import all_topics
from stream_app.settings import Settings

LONGEST_ROUND = 50_000  # reviews: the embedded broker holds these, and all their alerts twice
TRICKLE = 20  # reviews in each tenth of a second, for as long as a fault lasts
TIMEOUT = 240  # seconds for the workers to recover and finish a round
FLAT = 1.1


@dataclasses.dataclass
class Report:
    faults: Counter[str]
    counts: dict[str, Count]
    wrong: int
    megabytes: list[float]  # of the worker that lived throughout, after each round

    @property
    def lost(self) -> int:
        return sum(count.lost for count in self.counts.values())

    @property
    def memory(self) -> tuple[float, float]:
        """The highest in the first half of the run, and in all of it."""
        return max(self.megabytes[: len(self.megabytes) // 2 + 1]), max(self.megabytes)

    @property
    def flat(self) -> bool:
        return self.memory[1] <= FLAT * self.memory[0]


class Soak:
    """The stream goes in rounds. Each is sent, struck by a fault, worked off and counted."""

    def __init__(
        self, folder: Path, reviews: int, seed: int, *, kafka: bool, exactly_once: bool
    ) -> None:
        self._reviews, self._chance, self._kafka = reviews, random.Random(seed), kafka
        self._faults = ON_KAFKA if kafka else ON_EMBEDDED
        settings = Settings(
            partitions=8 if kafka else 16, session_timeout=6, exactly_once=exactly_once
        )
        self._audit = Audit(settings, reviews, self._chance)
        with contextlib.ExitStack() as stack:
            broker: Any = stack.enter_context(
                LocalKafka(folder, 3)
                if kafka
                else EmbeddedBroker(all_topics(settings), settings.partitions)
            )
            self._receiver = stack.enter_context(contextlib.closing(Receiver()))
            settings = dataclasses.replace(
                settings, broker=broker.address, webhook_url=self._receiver.url
            )
            cluster = Cluster(settings)
            cluster.create_topics()
            self._deployment = stack.enter_context(
                contextlib.closing(Deployment(broker, settings, folder / "workers.log"))
            )
            self._topic = settings.reviews_topic
            self._producer: Producer = cluster.producer(
                {"enable.idempotence": True, "message.timeout.ms": 0}
            )
            self._progress = stack.enter_context(contextlib.closing(Progress(cluster)))
            self._reader = stack.enter_context(
                Reader(cluster, *self._audit.topics, options={"fetch.wait.max.ms": 200})
            )
            self.close = stack.pop_all().close

    def run(self, faults: int, tell: Callable[[str], None]) -> Report:
        """It ends early once something is lost."""
        rounds = max(faults, -(-self._reviews // LONGEST_ROUND))
        plan: list[str | None] = [*itertools.islice(itertools.cycle(self._faults), faults)]
        plan += [None] * (rounds - faults)
        self._chance.shuffle(plan)
        report = Report(Counter(), {}, 0, [])
        for number, fault in enumerate(plan):
            first, last = (self._reviews * n // rounds for n in (number, number + 1))
            self._send_round(self._audit.write(last - first), fault)
            report.counts, report.wrong = self._work_off(), self._audit.wrong
            report.faults.update([fault] if fault else [])
            memory = self._deployment.workers[0].metric("fervor_process_resident_memory_bytes")
            report.megabytes.append(memory / 1e6)
            state = f"{report.lost:,} lost, {memory / 1e6:.0f} MB"
            tell(f"{last:>11,} reviews, {state}, {fault or 'no fault'}")
            if report.lost:
                break
        return report

    def _send_round(self, messages: list[Message], fault: str | None) -> None:
        """On Kafka, reviews keep coming during a fault. The embedded broker would refuse them."""
        rest = iter(messages)
        for worker in self._deployment.workers:
            worker.wait_until_ready()
        with frozen(self._deployment.workers):
            self._send(rest, len(messages) // 2 if self._kafka else None)
            self._confirm()
        if fault:
            time.sleep(self._chance.random() * len(messages) / 200_000)  # into the backlog
            with ThreadPoolExecutor(1) as thread:
                striking = thread.submit(FAULTS[fault], self._deployment)
                while not striking.done():
                    self._send(rest, TRICKLE)
                    time.sleep(0.1)
                striking.result()
        self._send(rest)
        self._confirm()

    def _send(self, messages: Iterator[Message], count: int | None = None) -> None:
        for value, key in itertools.islice(messages, count):
            self._producer.produce(self._topic, value, key)

    def _confirm(self) -> None:
        if self._producer.flush(TIMEOUT):
            raise FervorError(f"The broker did not take the reviews in {TIMEOUT} seconds.")

    def _work_off(self) -> dict[str, Count]:
        """Until all is committed and has arrived. What has not by the deadline is lost."""
        ends, deadline = self._progress.ends(), time.monotonic() + TIMEOUT
        while True:
            for worker in self._deployment.workers:
                worker.check_running()
            late = time.monotonic() > deadline
            if self._progress.reached(ends):
                for message in self._reader.until_now():
                    self._audit.receive(message)
                counts = self._audit.counts(self._receiver.posted)
                if late or not any(count.lost for count in counts.values()):
                    return counts
            elif late:
                raise FervorError(f"The workers did not recover in {TIMEOUT} seconds.")
            time.sleep(1)
