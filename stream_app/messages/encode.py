"""A batch's alerts, as JSON."""

from itertools import repeat
from operator import attrgetter

import msgspec
import numpy as np
from numpy.typing import NDArray

from fervor.labels import VERY_NEGATIVE
from fervor.review import Review
from fervor.scores import Scores
from stream_app.messages.shapes import Alert, Source, alert_id

_encode = msgspec.json.Encoder().encode


def encode_alerts(
    topic: str,
    reviews: list[Review],
    places: NDArray[np.int64],
    scores: Scores,
    rows: NDArray[np.int64],
    version: str,
) -> list[bytes]:
    """For the reviews at `rows`. Built a field at a time, so that no Python runs for each."""
    reviews = [reviews[row] for row in rows.tolist()]
    negative, labels = scores.codes[rows] == VERY_NEGATIVE, scores.labels[rows].tolist()
    probabilities = np.where(negative, scores.very_negative[rows], scores.very_positive[rows])
    stars = np.array([review.rating or 3.0 for review in reviews])
    sources = list(map(Source, repeat(topic), *places[rows].T.tolist()))
    explanations = scores.explanations(rows)
    alerts = map(
        Alert,
        map(alert_id, reviews, labels, sources),
        labels,
        probabilities.tolist(),
        reviews,
        map(attrgetter("evidence"), explanations),
        map(attrgetter("features"), explanations),
        repeat(version),
        sources,
        np.where(negative, stars >= 4, stars <= 2).tolist(),
    )
    return list(map(_encode, alerts))
