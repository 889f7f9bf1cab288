"""A batch of messages, and what the model makes of it. No Kafka and no clock in here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fervor import Classifier
from fervor.labels import NEITHER, UNSCORED
from fervor.review import Review
from stream_app.messages import Source, Unscored
from stream_app.scoring.alerts import encode_alerts
from stream_app.scoring.decode import Decoder
from stream_app.scoring.parse import Rejection
from stream_app.settings import Settings

KNOWN_GOOD = b"The worst service I have ever had. The staff were wonderful."


@dataclass
class Batch:
    """`places` has a row for each value: its partition, offset and timestamp."""

    topic: str
    values: list[bytes | None]
    places: NDArray[np.int64]

    def __getitem__(self, rows: slice) -> "Batch":
        return Batch(self.topic, self.values[rows], self.places[rows])

    def source(self, row: int) -> Source:
        return Source(self.topic, *self.places[row].tolist())


@dataclass
class Outcome:
    """The first five run parallel. `others` is by row of the batch; None is a tombstone."""

    reviews: list[Review]
    places: NDArray[np.int64]
    times: NDArray[np.float64]  # epoch seconds: the review's own, or else its message's
    codes: NDArray[np.uint8]
    probabilities: tuple[NDArray[np.float64], NDArray[np.float64]]
    alert_rows: NDArray[np.int64]
    alerts: list[bytes]
    unscored: list[Unscored]
    others: dict[int, Rejection | None]


def judge(batch: Batch, decoder: Decoder, model: Classifier) -> Outcome:
    reviews, own_times, others = decoder.decode(batch.values)
    places = np.delete(batch.places, list(others), axis=0) if others else batch.places
    times = np.array(own_times)
    titles = [review.title for review in reviews]
    scores = model.score([r.text for r in reviews], titles if any(titles) else None, explain=True)
    alert_rows = np.flatnonzero(scores.codes < NEITHER)
    return Outcome(
        reviews,
        places,
        np.where(np.isnan(times), places[:, 2] / 1000, times),
        scores.codes,
        (scores.very_negative, scores.very_positive),
        alert_rows,
        encode_alerts(batch.topic, reviews, places, scores, alert_rows, model.version),
        [
            Unscored(reviews[row], scores.reasons[row], Source(batch.topic, *places[row].tolist()))
            for row in np.flatnonzero(scores.codes == UNSCORED).tolist()
        ],
        others,
    )


def try_out(model: Classifier) -> None:
    """Runs all of the kernels once, which compiles them, and raises if the model is broken."""
    judge(Batch("", [KNOWN_GOOD], np.zeros((1, 3), np.int64)), Decoder(Settings()), model)
