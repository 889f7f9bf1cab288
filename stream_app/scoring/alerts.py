"""A batch's alerts, as JSON."""

import itertools

import numpy as np
from numpy.typing import NDArray

from fervor.explanation import Features, Phrase
from fervor.labels import VERY_NEGATIVE
from fervor.review import Review
from fervor.scores import Scores
from stream_app.messages import Alert, Source, alert_id
from stream_app.scoring.bulk_json import column, encode_rows, lists


def encode_alerts(
    topic: str,
    reviews: list[Review],
    places: NDArray[np.int64],
    scores: Scores,
    rows: NDArray[np.int64],
    version: str,
) -> list[bytes]:
    """For the reviews at `rows`."""
    reviews, places = [reviews[row] for row in rows.tolist()], places[rows].T
    negative, labels = scores.codes[rows] == VERY_NEGATIVE, scores.labels[rows].tolist()
    probabilities = np.where(negative, scores.very_negative[rows], scores.very_positive[rows])
    stars = np.array([review.rating or 3.0 for review in reviews])
    sources = map(Source, itertools.repeat(topic), *places.tolist())
    sizes, phrases = scores.phrase_columns(rows)
    return encode_rows(
        Alert(
            alert_id=column(list(map(alert_id, reviews, labels, sources))),
            label=column(labels),
            probability=column(probabilities.tolist()),
            review=column(reviews),
            evidence=lists(Phrase(*map(column, phrases)), sizes),
            features=Features(*map(column, scores.feature_columns(rows))),
            model=version,
            source=Source(topic, *map(column, places)),
            rating_contradicts=column(np.where(negative, stars >= 4, stars <= 2).tolist()),
        )
    )
