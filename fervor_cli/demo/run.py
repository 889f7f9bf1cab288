"""Starts the parts, streams the reviews through them, and stops them."""

import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from fervor.labels import LABELS
from fervor.review import Review
from fervor_cli.demo.screen import Screen
from fervor_cli.process import WorkerProcess, free_port
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.embedded import EmbeddedBroker
from stream_app.kafka.feed import publish
from stream_app.kafka.reader import Reader
from stream_app.kafka.topics import alert_topics, all_topics
from stream_app.settings import Settings

TURN = 0.1  # seconds between looks at the alerts
AHEAD = 20_000  # reviews; far ahead of brand monitoring, the broker would drop its tallies
MONITORED, DEAD_LETTERS = "fervor_brand_reviews_total", "fervor_dead_letters_total"


class Demo:
    def __init__(
        self, cluster: Cluster, worker: WorkerProcess, alerts: Reader, screen: Screen
    ) -> None:
        self.cluster, self.worker, self.alerts, self.screen = cluster, worker, alerts, screen

    def stream(self, reviews: list[Review], rate: float | None) -> None:
        """Returns once every alert and spike that comes of `reviews` has been shown."""
        self._wait_for(publish(self.cluster, self._encoded(reviews), rate=rate, wait=self.watch))
        for message in self.alerts.until_now():
            self.screen.show(message.topic(), message.value())

    def watch(self, seconds: float = 0) -> None:
        self.worker.check_running()
        for message in self.alerts.poll(min(seconds, TURN)):
            self.screen.show(message.topic(), message.value())

    def counts(self) -> dict[str, int]:
        """As the worker itself has counted them."""
        counts = {
            label: self.worker.metric("fervor_reviews_total", label=label) for label in LABELS
        }
        if dead := self.worker.metric(DEAD_LETTERS):
            counts["dead_letter"] = dead
        return {label: int(count) for label, count in counts.items()}

    def _encoded(self, reviews: list[Review]) -> Iterator[bytes]:
        for number, review in enumerate(reviews):
            if number % 100 == 0:
                self.watch()
            if number % AHEAD == 0:
                self._wait_for(number - AHEAD)
            yield msgspec.json.encode(review)

    def _wait_for(self, reviews: int) -> None:
        """Brand monitoring is the last to count a review, once it has raised any spike."""
        while sum(map(self.worker.metric, (MONITORED, DEAD_LETTERS))) < reviews:
            self.watch(TURN)


def run(reviews: list[Review], settings: Settings, rate: float | None, once: bool) -> None:
    needs_no_page = once and settings.web_port == Settings.web_port
    if needs_no_page or not _is_free(settings.web_port):
        settings = replace(settings, web_port=free_port())
    screen = Screen(settings, once)
    with _started(settings, screen) as demo:
        if once:
            demo.stream(reviews, rate)
        else:
            screen.welcome(demo.worker.url, len(reviews))
            with suppress(KeyboardInterrupt):
                # A long file takes five minutes; a short one is slow enough to read.
                demo.stream(reviews, rate or max(5, len(reviews) / 300))
                screen.point_to_page()
                while True:
                    demo.watch(TURN)
        screen.summary(demo.counts())


@contextmanager
def _started(settings: Settings, screen: Screen) -> Iterator[Demo]:
    with ExitStack() as stack:
        with screen.starting():
            broker = stack.enter_context(EmbeddedBroker(all_topics(settings), settings.partitions))
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            settings = replace(settings, broker=broker.address, database=str(folder / "inbox.db"))
            command = [sys.executable, "-P", "-m", "fervor_cli.child_worker", str(os.getpid())]
            worker = WorkerProcess(settings, folder / "worker.log", command)
            stack.callback(worker.kill)  # its broker goes too, so there is nothing to drain
            cluster = Cluster(settings)
            alerts = stack.enter_context(Reader(cluster, *alert_topics(settings).values()))
            worker.wait_until_ready()
        yield Demo(cluster, worker, alerts, screen)


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
