"""The loop that keeps the promise: an offset is committed only after all that came of it."""

import functools
import logging
import time
import traceback

from confluent_kafka import Message

from fervor.errors import FervorError
from stream_app import health
from stream_app.brands.tally import Tallies
from stream_app.kafka.cluster import Cluster
from stream_app.kafka.topics import tallies_topic
from stream_app.messages.decode import Decoder
from stream_app.messages.parse import Rejection, TryAgainLater
from stream_app.scoring import metrics
from stream_app.scoring.batch import MessageBatch, Outcome, score_batch, warm_up
from stream_app.scoring.consumer import ReviewConsumer
from stream_app.scoring.models import Models
from stream_app.scoring.outgoing import OutgoingRecord, grouped
from stream_app.scoring.producer import ConfirmedProducer
from stream_app.scoring.records import dead_letter, records, shorten
from stream_app.scoring.transaction import TransactionalProducer

# Seconds between commits. Each costs a round of tallies, so they are rarer while reviews flow.
COMMIT_WHEN_IDLE, COMMIT_WHEN_BUSY = 0.25, 1.0
# Messages in one fetch. Small batches leave room for a second model while it is being loaded.
MAX_BATCH, SMALL_BATCH, BACKLOG = 5000, 500, 2000
log = logging.getLogger(__name__)


class Stage:
    def __init__(self, cluster: Cluster, models: Models) -> None:
        self._settings = cluster.settings
        self._models = models
        self._decoder = Decoder(self._settings)
        self._consumer = ReviewConsumer(cluster, before_revoke=self._hand_over)
        producer = TransactionalProducer if self._settings.exactly_once else ConfirmedProducer
        self._producer = producer(cluster, functools.partial(shorten, self._settings))
        self._tallies = Tallies(cluster.partitions(tallies_topic(self._settings)))
        self._health = health.Part("scoring")
        self._committed = time.monotonic()
        self._stopping = self._aborted = False
        self.behind = False  # whether reviews come faster than they are scored
        self.finished = False
        metrics.LOOP_AGE.set_function(self._health.age)
        self._rehearse()

    def run(self) -> None:
        """Until `stop`. After an exception, the next worker reads again what was in hand."""
        self._consumer.join()
        while not self._stopping:
            if not self._aborted:
                self._health.progressed()
            most = SMALL_BATCH if self._models.loading else MAX_BATCH
            messages = self._consumer.fetch(most)
            self.behind = len(messages) >= min(most, BACKLOG)
            if messages:
                with metrics.BATCH_TIME.time():
                    batch = self._consumer.as_batch(messages)
                    self._handle(batch, messages)
                self._consumer.done(batch)
            interval = COMMIT_WHEN_BUSY if messages else COMMIT_WHEN_IDLE
            if time.monotonic() - self._committed > interval:
                self._commit()
        self._commit()
        self._consumer.leave()
        self.finished = True

    def stop(self) -> None:
        self._stopping = True

    @property
    def joined(self) -> bool:
        return self._consumer.joined

    def _rehearse(self) -> None:
        """Takes a good review as far as its alert, which compiles all that is on the way."""
        records(self._settings, warm_up(self._models.current))

    def _hand_over(self) -> None:
        self._commit()
        self._aborted = False  # what is left is the next owner's

    def _commit(self) -> None:
        """The tallies are the last thing to come of the batches that are done."""
        topic = tallies_topic(self._settings)
        for tallies in self._tallies.drain(time.time()):
            self._producer.deliver(
                grouped(OutgoingRecord(topic, tally, None, n) for n, tally in tallies.items())
            )
        if offsets := self._consumer.take_offsets():
            if isinstance(self._producer, ConfirmedProducer):
                self._consumer.commit(offsets)
            else:
                self._aborted = not self._producer.commit(offsets, self._consumer.membership)
                if self._aborted:
                    self._consumer.rewind({place.partition for place in offsets})
        self._committed = time.monotonic()

    def _handle(self, batch: MessageBatch, messages: list[Message]) -> None:
        """Returns once the batch's records are confirmed, or are part of the transaction."""
        try:
            outcome = self._score(batch)
            outgoing = records(self._settings, outcome)
        except Exception as error:
            self._isolate(batch, messages, error)
            return
        outgoing += grouped(
            dead_letter(self._settings, messages[row], batch.source(row), rejection)
            for row, rejection in outcome.others.items()
            if rejection
        )
        self._producer.deliver(outgoing)
        scores = outcome.scores
        self._tallies.add(outcome.reviews, outcome.places, outcome.times, scores.codes, scores.tags)
        self._models.remember(outcome.reviews)
        metrics.record(outcome, time.time())

    def _score(self, batch: MessageBatch) -> Outcome:
        while True:
            try:
                return score_batch(batch, self._decoder, self._models.current)
            except TryAgainLater as error:
                self._health.blocked(f"Cannot decode reviews for now: {error}")
                time.sleep(1)

    def _isolate(self, batch: MessageBatch, messages: list[Message], error: Exception) -> None:
        """Halves a batch that raised, down to the message at fault, which becomes a dead letter."""
        if len(messages) > 1:
            for half in (slice(len(messages) // 2), slice(len(messages) // 2, None)):
                self._handle(batch[half], messages[half])
            return
        # The exception's own message is left out, as it may quote the review.
        kind, frames = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        log.error("Scoring raised %s on %s\n%s", kind, batch.source(0), frames)
        try:
            self._rehearse()
        except Exception as general:  # so the message is not at fault
            raise FervorError(f"The model can score nothing: {general!r}") from None
        rejection = Rejection("scoring_failed", f"Scoring raised {kind}. See the worker's log.")
        self._producer.deliver(
            grouped([dead_letter(self._settings, messages[0], batch.source(0), rejection)])
        )
        metrics.DEAD_LETTERS.labels(rejection.reason).inc()
