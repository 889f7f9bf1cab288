"""A batch of messages, and what the model makes of it. No Kafka and no clock in here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fervor import Classifier
from fervor.review import Review
from fervor.scored import score_reviews
from fervor.scores import Scores
from stream_app.messages.decode import Decoder
from stream_app.messages.parse import Rejection
from stream_app.messages.shapes import Source
from stream_app.settings import Settings

KNOWN_GOOD = b"The worst service I have ever had. The staff were wonderful."


@dataclass
class MessageBatch:
    """`places` has a row for each value: its partition, offset and timestamp."""

    topic: str
    values: list[bytes | None]
    places: NDArray[np.int64]

    def __getitem__(self, rows: slice) -> "MessageBatch":
        return MessageBatch(self.topic, self.values[rows], self.places[rows])

    def source(self, row: int) -> Source:
        return Source(self.topic, *self.places[row].tolist())


@dataclass
class Outcome:
    """The first five run parallel. `others` is by row of the batch; None is a tombstone."""

    reviews: list[Review]
    places: NDArray[np.int64]
    times: NDArray[np.float64]  # epoch seconds: the review's own, or else its message's
    ratings: NDArray[np.float64]  # stars, or NaN
    scores: Scores
    model: str  # its version
    others: dict[int, Rejection | None]


def score_batch(batch: MessageBatch, decoder: Decoder, model: Classifier) -> Outcome:
    reviews, own_times, others = decoder.decode(batch.values, batch.places[:, 2])
    places = np.delete(batch.places, list(others), axis=0) if others else batch.places
    times = np.fromiter(own_times, float, len(reviews))
    ratings = np.fromiter([r.rating or np.nan for r in reviews], float, len(reviews))
    texts, titles = [r.text for r in reviews], [r.title for r in reviews]
    scores = score_reviews(model, texts, titles, explain=True).scores
    times = np.where(np.isnan(times), places[:, 2] / 1000, times)
    return Outcome(reviews, places, times, ratings, scores, model.version, others)


def warm_up(model: Classifier) -> Outcome:
    """Runs all of the kernels once, which compiles them, and raises if the model is broken."""
    return score_batch(
        MessageBatch("", [KNOWN_GOOD], np.zeros((1, 3), np.int64)), Decoder(Settings()), model
    )
