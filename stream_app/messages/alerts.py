"""A batch's alerts, built a field at a time, so that no Python runs for each."""

from collections.abc import Iterator
from itertools import repeat, tee

import numpy as np
from numpy.typing import NDArray

from fervor.labels import THEME_MASK, URGENT_MASK, VERY_NEGATIVE, VERY_POSITIVE, tag_names
from fervor.review import Review
from fervor.scores import Scores
from stream_app.messages.shapes import SCHEMA, Alert, Source, alert_id
from stream_app.settings import Settings


def alerts(
    settings: Settings,
    reviews: list[Review],
    places: NDArray[np.int64],
    ratings: NDArray[np.float64],
    scores: Scores,
    rows: NDArray[np.int64],
    version: str,
) -> Iterator[Alert]:
    """For the reviews at `rows`. Each is made when asked for, so its parts stay in the cache."""
    reviews, labels = list(map(reviews.__getitem__, rows.data)), scores.labels[rows].tolist()
    codes, tags, stars = scores.codes[rows], scores.tags[rows], ratings[rows]
    negative, positive = codes == VERY_NEGATIVE, codes == VERY_POSITIVE
    low, high = scores.very_negative[rows], scores.very_positive[rows]
    probabilities = np.where(negative, low, np.where(positive, high, np.maximum(1 - low - high, 0)))
    sources = tee(map(Source, repeat(settings.reviews_topic), *places[rows].T.tolist()))
    return map(
        Alert,
        map(alert_id, reviews, labels, sources[0]),
        labels,
        probabilities.data,
        reviews,
        scores.iter_evidence(rows),
        scores.iter_features(rows),
        repeat(version),
        sources[1],
        (negative & (stars >= 4) | positive & (stars <= 2)).data,
        repeat(False),
        repeat(SCHEMA),
        repeat(settings.group),
        scores.languages[rows].tolist(),
        map(tag_names, (tags & THEME_MASK).data),
        map(tag_names, (tags & URGENT_MASK).data),
        scores.urgent_sentences(rows),
    )
