"""A batch's alerts as JSON, written a field at a time."""

from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fervor.explanation import Features, Phrase
from fervor.labels import (
    LABELS,
    THEME_MASK,
    THEMES,
    URGENT_MASK,
    VERY_NEGATIVE,
    VERY_POSITIVE,
    tag_names,
)
from fervor.review import Review
from fervor.scores import Scores
from stream_app.messages.columns import Column, column, encode, encode_lists
from stream_app.messages.shapes import Alert, Source, alert_ids
from stream_app.settings import Settings

_BOOLEANS, _LABELS = column([False, True]), column(LABELS)
_THEMES = column(map(tag_names, range(THEME_MASK + 1)))
_URGENT = column(map(tag_names, range(0, URGENT_MASK + 1, THEME_MASK + 1)))


def alerts(
    settings: Settings,
    reviews: list[Review],
    places: NDArray[np.int64],
    ratings: NDArray[np.float64],
    scores: Scores,
    rows: NDArray[np.int64],
    version: str,
) -> Column:
    """For `reviews`, which have these `rows` of the rest."""
    topic = settings.reviews_topic
    codes, tags, stars = scores.codes[rows], scores.tags[rows], ratings[rows]
    negative, positive = codes == VERY_NEGATIVE, codes == VERY_POSITIVE
    low, high = scores.very_negative[rows], scores.very_positive[rows]
    probabilities = np.where(negative, low, np.where(positive, high, np.maximum(1 - low - high, 0)))
    contradicted = negative & (stars >= 4) | positive & (stars <= 2)
    sources: Any = places[rows].T
    ids = alert_ids(reviews, scores.labels[rows].tolist(), zip(repeat(topic), *sources.tolist()))
    sizes, (phrases, starts, ends, weights, *fields) = scores.phrase_columns(rows)
    evidence = Phrase(column(phrases), starts, ends, weights, *map(column, fields))
    shape = Alert(
        alert_id=column(ids),
        label=_LABELS[codes],
        probability=column(probabilities.tolist()),
        review=column(reviews),
        evidence=encode_lists(evidence, sizes),
        features=Features(*scores.feature_columns(rows)),
        model=version,
        source=Source(topic, *sources),
        rating_contradicts=_BOOLEANS[contradicted.view(np.uint8)],
        group=settings.group,
        language=column(scores.language_names)[scores.language_codes[rows]],
        themes=_THEMES[tags & THEME_MASK],
        urgent=_URGENT[tags >> len(THEMES)],
        urgent_sentence=column(scores.urgent_sentences(rows)),
    )
    return encode(shape, len(rows))
