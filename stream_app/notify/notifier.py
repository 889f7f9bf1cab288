"""Delivering the alert topics to one destination: fetch, post, and only then commit."""

import logging
import threading
import time
from collections.abc import Iterable
from contextlib import closing, suppress

from confluent_kafka import KafkaException

from stream_app import health
from stream_app.kafka.cluster import TIMEOUT, Cluster
from stream_app.notify import slack, webhook
from stream_app.notify.consumer import AlertConsumer, Reassigned
from stream_app.notify.notice import Notice, Post
from stream_app.notify.refusals import FIRST_PAUSE, Refusals
from stream_app.notify.routes import Destination, destinations
from stream_app.notify.sender import Sender
from stream_app.notify.summary import Summary, digest_due

REMEMBERED = 10_000  # ids, as the topics may repeat an alert
BACKLOG, CATCHING_UP = 20, 10  # a fetch of this many messages leads to more, for so many seconds
JOINING = 30  # seconds that it may take
log = logging.getLogger(__name__)


class Stopped(Exception):
    """The worker is stopping. What is not committed is posted by the next one."""


class Notifier:
    """It runs in a thread of its own, so a slow receiver holds up nothing else."""

    def __init__(self, cluster: Cluster, destination: Destination) -> None:
        self._destination, self._page = destination, cluster.settings.page_url
        self._consumer = AlertConsumer(cluster, destination)
        self._refusals = Refusals(cluster, destination.name)
        self._part = health.Part(f"notify.{destination.name}")
        self._sender = Sender(destination, self._part, self._wait)
        self._stopping = threading.Event()
        self._seen: dict[str, None] = {}
        self._pause = 0.0
        self._was_refused = False

    def run(self) -> None:
        with closing(self._consumer), closing(self._refusals), suppress(Stopped):
            self._consumer.join()
            while True:
                try:
                    self._round()
                except Reassigned:
                    self._seen.clear()
                except KafkaException as error:
                    self._report_blocked("read the alerts", error)
                    self._consumer.rewind()

    def stop(self) -> None:
        self._stopping.set()

    def _round(self) -> None:
        period, pause = self._destination.digest, 0.0
        if self._destination.service == "slack":
            if summary := self._summarise():
                self._deliver([slack.post(summary, self._page, period)])
                pause = self._pause = slack.next_pause(self._pause, len(summary))
        elif not period:
            self._deliver(webhook.posts(self._fetch(1)[0]))
        elif summary := self._summarise():
            self._deliver([webhook.summary_post(summary, period)])
        self._consumer.commit()
        if pause:
            self._part.progressed(pause)
            self._wait(pause)
        if self._consumer.reads and self._refusals.is_due():
            self._refusals.retry(self._deliver)

    def _summarise(self) -> Summary:
        """All that is waiting or, for a digest, all that comes until it is due."""
        summary, period = Summary(), self._destination.digest
        summary.add(self._fetch(1)[0])
        while (
            period
            and (earliest := self._consumer.earliest)
            and time.time() < digest_due(period, earliest)
        ):
            summary.add(self._fetch(1)[0])
        deadline = time.monotonic() + CATCHING_UP * (6 if period else 1)
        while summary and time.monotonic() < deadline:
            notices, fetched = self._fetch(0.5)
            summary.add(notices)
            if fetched < BACKLOG:
                break
        return summary

    def _fetch(self, wait: float) -> tuple[list[Notice], int]:
        self._wait(0)
        notices, fetched = self._consumer.fetch(wait)
        outside = self._consumer.outside_since
        if outside and time.monotonic() - outside > JOINING:
            self._part.blocked("it cannot join its group")  # which a blocked reader holds up
        else:
            self._part.progressed()
        new = {n.alert_id: n for n in notices if n.alert_id not in self._seen}
        self._seen |= dict.fromkeys(new)
        if len(self._seen) > 2 * REMEMBERED:
            self._seen = dict.fromkeys(list(self._seen)[-REMEMBERED:])
        return list(new.values()), fetched

    def _deliver(self, posts: Iterable[Post]) -> int:
        """Returns the number delivered, once Kafka holds the rest."""
        before = self._sender.delivered
        refused = self._sender.deliver(posts)
        while refused:
            try:
                self._refusals.keep(refused)
                break
            except KafkaException as error:
                self._report_blocked("keep the refused posts", error)
        delivered = self._sender.delivered - before
        if any(post.refused_at is None for post in refused):
            self._refusals.try_within(FIRST_PAUSE)
            self._was_refused = True
        elif delivered and self._was_refused:  # the receiver may have been mended
            self._refusals.try_within(0)
            self._was_refused = False
        return delivered

    def _report_blocked(self, task: str, error: KafkaException) -> None:
        self._part.blocked(f"it cannot {task} ({error.args[0].name()})", 6 * TIMEOUT)
        self._wait(1)

    def _wait(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise Stopped


def notifiers(cluster: Cluster) -> list[Notifier]:
    found = destinations(cluster.settings)
    for destination in found:
        if destination.service == "webhook" and not destination.secret:
            log.warning("Posts to %s are not signed: set webhook_secret", destination.name)
    return [Notifier(cluster, destination) for destination in found]
