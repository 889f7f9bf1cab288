"""Copies alerts, spikes and tallies from Kafka to the database, in a thread of its own.

Rows and Kafka's offsets are stored in one transaction, so a crash neither loses nor repeats one.
Of the workers that share a database one records, and another takes over when it falls silent.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

import msgspec
import sqlalchemy as sa

from fervor.errors import FervorError
from stream_app import health
from stream_app.brands import tally
from stream_app.inbox import counting, marking, storing
from stream_app.inbox.database import Database, upsert
from stream_app.inbox.following import Follower, Position, Read
from stream_app.inbox.tables import alerts, positions, state
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import alert_topics, tallies_topic
from stream_app.messages.shapes import Alert, Spike, is_own

HEARTBEAT, TAKEOVER, RETRY, HUNG, STOPPING = 2, 8, 1, 20, 2  # seconds
BATCH = 5000  # messages
BUSY_BATCH, BUSY_SHARE = 100, 0.03  # while scoring has a backlog; the share is of the worker's CPU
STILL_BUSY = 0.5  # seconds, as one short batch does not end a backlog

# With no database: read for a while after each look at the page, and not without bounds.
WATCHED, LATEST_ALERTS, LATEST_TALLIES, MOST_KEPT = 60, 2500, 1000, 100_000
log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, cluster: Cluster, database: Database, busy: Callable[[], bool]) -> None:
        """`busy` says whether scoring needs the processor."""
        self._cluster, self._settings = cluster, cluster.settings
        self._database, self._scoring_is_behind = database, busy
        self._tallies = tallies_topic(self._settings)
        self._kinds: dict[str, Any] = {
            topic: Spike if kind == "spike" else Alert
            for kind, topic in alert_topics(self._settings).items()
        }
        self._turn = -1  # as this recorder last left it
        self._looked = self._expiry_due = self._was_busy = -float("inf")
        self._went_round = time.monotonic()
        self._stopped = threading.Event()
        self.thread = threading.Thread(target=self._keep_recording, name="inbox", daemon=True)
        self.problem: str | None = None

    def run(self) -> None:
        """Until `stop`. It only watches the thread that records, as a database can hang that."""
        part = health.Part("inbox")
        self.thread.start()
        while not self._stopped.wait(1):
            if time.monotonic() > self._went_round + HUNG:
                self.problem = "The inbox's database does not answer."
            if self.problem:
                part.blocked(self.problem)
            else:
                part.progressed()
        self.thread.join(STOPPING)
        if not self._database.temporary:
            self._database.close()  # SQLite then moves what is in its log to the file itself

    def stop(self) -> None:
        self._stopped.set()

    def look(self) -> None:
        """Someone has the page open."""
        self._looked = time.monotonic()

    def _wanted(self) -> bool:
        watched = time.monotonic() < self._looked + WATCHED
        return (watched or not self._database.temporary) and not self._stopped.is_set()

    def _busy(self) -> bool:
        if self._scoring_is_behind():
            self._was_busy = time.monotonic()
        return time.monotonic() < self._was_busy + STILL_BUSY

    def _keep_recording(self) -> None:
        while not self._stopped.is_set():
            try:
                if self._wanted():
                    self._record()
                self.problem = None
            except FervorError as error:
                self.problem = str(error)
            except Exception as error:  # whatever is wrong with the inbox, scoring goes on
                if self.problem != (problem := f"The inbox failed with {type(error).__name__}."):
                    log.exception("%s It tries again, and loses nothing.", problem)
                self.problem = problem
            self._went_round = time.monotonic()
            self._stopped.wait(RETRY)

    def _record(self) -> None:
        """Until it is not wanted, or it is another worker's turn."""
        with self._database.reading() as connection:
            now = connection.execute(state.select()).one()
            stored = {(t, n): Position(*p) for t, n, *p in connection.execute(positions.select())}
        if now.deployment not in (None, self._settings.group):
            raise FervorError(
                f"The inbox's database belongs to the group {now.deployment}. Give the group "
                f"{self._settings.group} a database of its own."
            )
        if now.turn != self._turn and abs(time.time() - now.heard) < TAKEOVER:
            return
        turn, written = now.turn, -float("inf")
        latest = dict.fromkeys(self._kinds, LATEST_ALERTS) | {self._tallies: LATEST_TALLIES}
        starts = {topic: n if self._database.temporary else None for topic, n in latest.items()}
        with contextlib.closing(Follower(self._cluster, starts, stored)) as follower:
            while self._wanted():
                cpu = time.thread_time()
                read = follower.read(lambda: BUSY_BATCH if self._busy() else BATCH)
                if read.positions or time.monotonic() > written + HEARTBEAT:
                    if not self._store(turn, read, follower.behind()):
                        return
                    turn = self._turn = turn + 1
                    written = time.monotonic()
                self.problem = _without_leader(follower)
                self._went_round = time.monotonic()
                self._yield_to_scoring(time.thread_time() - cpu)

    def _store(self, turn: int, read: Read, behind: int) -> bool:
        """False, with nothing stored, if another recorder has written since that turn."""
        arrivals, tallies = self._decode(read.messages)
        news = {"heard": time.time(), "behind": behind, "deployment": self._settings.group}
        with self._database.reading() as connection:
            claim = state.update().where(state.c.turn == turn).values(turn=turn + 1, **news)
            if not connection.execute(claim).rowcount:
                return False
            storing.add(connection, arrivals)
            if tallies:
                counting.add(connection, tallies)
            for topic, until in read.gaps.items():
                self._note_gap(connection, topic, until)
            upsert(connection, positions, [place + at for place, at in read.positions.items()])
            if time.monotonic() > self._expiry_due and not self._expire(connection):
                self._expiry_due = time.monotonic() + (5 if self._database.temporary else 60)
        return True

    def _decode(
        self, messages: list[Any]
    ) -> tuple[list[storing.Arrival], list[tuple[int, tally.Tally]]]:
        arrivals, tallies = [], []
        for message in messages:
            topic, value = message.topic(), message.value() or b""
            try:
                if topic == self._tallies:
                    tallies.append((message.partition(), tally.decode(value)))
                    continue
                item = msgspec.json.decode(value, type=self._kinds[topic])
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue  # some other program wrote it
            if is_own(self._settings, item.group, getattr(item, "source", None)):
                arrivals.append(storing.Arrival.of(item, value, message.timestamp()[1] / 1000))
        return arrivals, tallies

    def _note_gap(self, connection: sa.Connection, topic: str, until: float) -> None:
        if not self._database.temporary:
            log.warning("Kafka had deleted messages of %s before the inbox read them", topic)
        _cover_from(connection, "counts_since" if topic == self._tallies else "alerts_since", until)

    def _expire(self, connection: sa.Connection) -> bool:
        """Whether more is left to expire."""
        before = 0.0
        if self._database.temporary:
            newest = sa.select(alerts.c.raised).order_by(alerts.c.raised.desc())
            before = connection.scalar(newest.offset(MOST_KEPT).limit(1)) or 0
            _cover_from(connection, "alerts_since", before)
        if days := self._settings.inbox_days:
            before = max(before, time.time() - days * counting.DAY)
        return bool(before) and marking.expire(connection, before)

    def _yield_to_scoring(self, cpu_seconds: float) -> None:
        """Storing an alert costs more than raising it. Kafka holds them until scoring is done."""
        enough, until = time.process_time() + cpu_seconds / BUSY_SHARE, time.monotonic() + HEARTBEAT
        while self._busy() and time.process_time() < enough and time.monotonic() < until:
            time.sleep(0.05)


def _cover_from(connection: sa.Connection, column: str, since: float) -> None:
    connection.execute(state.update().where(state.c[column] < since).values({column: since}))


def _without_leader(follower: Follower) -> str | None:
    for topic, partition in follower.leaderless:
        return f"Partition {partition} of {topic} has no leader, so its alerts are held up."
    return None
