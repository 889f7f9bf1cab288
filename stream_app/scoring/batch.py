"""A batch of messages, and what the model makes of it. No Kafka and no clock in here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fervor import Classifier
from fervor.labels import LABELS, NEITHER, UNSCORED, VERY_NEGATIVE
from fervor.review import Review
from fervor.scores import Scores
from stream_app.messages import Alert, Source, Unscored, alert_id
from stream_app.scoring.decode import Decoder
from stream_app.scoring.parse import Rejection

KNOWN_GOOD = "The worst service I have ever had. The staff were wonderful."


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
    alerts: list[Alert]
    unscored: list[Unscored]
    others: dict[int, Rejection | None]


def judge(batch: Batch, decoder: Decoder, model: Classifier) -> Outcome:
    reviews, own_times, others = decoder.decode(batch.values)
    places = np.delete(batch.places, list(others), axis=0) if others else batch.places
    times = np.array(own_times)
    titles = [review.title for review in reviews]
    scores = model.score([r.text for r in reviews], titles if any(titles) else None, explain=True)
    unscored = np.flatnonzero(scores.codes == UNSCORED).tolist()
    return Outcome(
        reviews,
        places,
        np.where(np.isnan(times), places[:, 2] / 1000, times),
        scores.codes,
        (scores.very_negative, scores.very_positive),
        _alerts(batch.topic, reviews, places, scores, model.version),
        [
            Unscored(reviews[row], scores.reasons[row], Source(batch.topic, *places[row].tolist()))
            for row in unscored
        ],
        others,
    )


def _alerts(
    topic: str, reviews: list[Review], places: NDArray[np.int64], scores: Scores, version: str
) -> list[Alert]:
    rows = np.flatnonzero(scores.codes < NEITHER)
    if not len(rows):
        return []
    codes = scores.codes[rows]
    chosen = np.where(
        codes == VERY_NEGATIVE, scores.very_negative[rows], scores.very_positive[rows]
    )
    alerts = []
    for row, code, probability, (partition, offset, timestamp), why in zip(
        rows.tolist(),
        codes.tolist(),
        chosen.tolist(),
        places[rows].tolist(),
        scores.explanations(rows),
        strict=True,
    ):
        review, label = reviews[row], LABELS[code]
        source = Source(topic, partition, offset, timestamp)
        stars = review.rating
        contradicts = stars is not None and (stars >= 4 if code == VERY_NEGATIVE else stars <= 2)
        alerts.append(
            Alert(
                alert_id(review, label, source),
                label,
                probability,
                review,
                why.evidence,
                why.features,
                version,
                source,
                contradicts,
            )
        )
    return alerts


def try_out(model: Classifier) -> None:
    """Runs all of the model's code once, which compiles it, and raises if the model is broken."""
    model.score([KNOWN_GOOD], [None], explain=True).explanations(np.array([0]))
