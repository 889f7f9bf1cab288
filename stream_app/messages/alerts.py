"""A batch's alerts, built a field at a time, so that no Python runs for each."""

from collections.abc import Iterator
from itertools import repeat
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from fervor.labels import VERY_NEGATIVE, VERY_POSITIVE
from fervor.review import Review
from fervor.scores import Scores
from stream_app.messages.shapes import SCHEMA, Alert, Source, alert_id
from stream_app.settings import Settings


def alerts(
    settings: Settings,
    reviews: list[Review],
    places: NDArray[np.int64],
    scores: Scores,
    rows: NDArray[np.int64],
    version: str,
) -> Iterator[Alert]:
    """For the reviews at `rows`."""
    reviews, labels = list(map(reviews.__getitem__, rows.tolist())), scores.labels[rows].tolist()
    negative, positive = (scores.codes[rows] == end for end in (VERY_NEGATIVE, VERY_POSITIVE))
    low, high = scores.very_negative[rows], scores.very_positive[rows]
    probabilities = np.where(negative, low, np.where(positive, high, (1 - low - high).clip(0)))
    stars = np.array([review.rating or 3.0 for review in reviews])
    sources = list(map(Source, repeat(settings.reviews_topic), *places[rows].T.tolist()))
    explanations = scores.explanations(rows)
    return map(
        Alert,
        map(alert_id, reviews, labels, sources),
        labels,
        probabilities.tolist(),
        reviews,
        map(attrgetter("evidence"), explanations),
        map(attrgetter("features"), explanations),
        repeat(version),
        sources,
        (negative & (stars >= 4) | positive & (stars <= 2)).tolist(),
        repeat(False),
        repeat(SCHEMA),
        repeat(settings.group),
        scores.languages[rows].tolist(),
        scores.themes[rows].tolist(),
        scores.urgent[rows].tolist(),
        scores.urgent_sentences(rows),
    )
