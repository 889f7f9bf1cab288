"""What the scoring stage tells Prometheus. No label's values come from a message."""

import collections
import functools

import numpy as np
from prometheus_client import Counter, Gauge, Histogram, Info

from fervor.labels import (
    ENDS,
    LABELS,
    LANGUAGES,
    NEITHER,
    TAGS,
    THEMES,
    UNSCORED,
    UNSCORED_REASONS,
    URGENT_KINDS,
    VERY_NEGATIVE,
    VERY_POSITIVE,
)
from stream_app.messages.parse import REASONS
from stream_app.metrics import REGISTRY, BulkCounter, BulkHistogram
from stream_app.scoring.batch import Outcome

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
TENTHS = [tenth / 10 for tenth in range(1, 11)]
_TAG_BITS = np.array([[1 << bit] for bit in range(len(TAGS))], np.uint16)


def _counter(name: str, help: str, *labels: str) -> Counter:
    return Counter(f"fervor_{name}", help, labels, registry=REGISTRY)


def _gauge(name: str, help: str, *labels: str) -> Gauge:
    return Gauge(f"fervor_{name}", help, labels, registry=REGISTRY)


REVIEWS = BulkCounter(
    "fervor_reviews", "Reviews whose outcome the broker has confirmed.", label=LABELS
)
BY_THEME = BulkCounter(
    "fervor_theme_reviews", "Reviews that make a point about the theme.", theme=THEMES
)
BY_URGENT_KIND = BulkCounter(
    "fervor_urgent_reviews", "Reviews that report the urgent kind.", kind=URGENT_KINDS
)
RATED = BulkCounter(
    "fervor_rated_reviews",
    "Reviews by label, and by what their stars say.",
    label=LABELS,
    stars=LABELS[:UNSCORED],
)
UNSCORED_REVIEWS = _counter("unscored", "Reviews that the model could not read.", "reason")
BY_LANGUAGE = _counter("language_reviews", "Reviews in the language.", "language")
DEAD_LETTERS = _counter("dead_letters", "Messages that were no review.", "reason")
TOMBSTONES = _counter("tombstones", "Messages without a value, which are skipped.")
EXPIRED = _counter("expired_reviews", "Messages that Kafka deleted before they were read.")
REFUSALS = _counter("produce_refusals", "Messages that the broker refused, and got again.")
FAILED_COMMITS = _counter("commit_failures", "Commits that failed. A later one makes up for it.")
RELOADS = _counter("model_reloads", "New model bundles, loaded or refused.", "result")
MODEL = Info("fervor_model", "The model in use.", registry=REGISTRY)
LAG = _gauge("consumer_lag", "Messages not yet read.", "partition")
IN_GROUP = _gauge("in_group", "1 while the worker is in its group.")
LOOP_AGE = _gauge("loop_age_seconds", "Since the scoring loop last went round.")
PRECISION = _gauge("precision", "Against the stars, since the start.", "label")
RECALL = _gauge("recall", "Against the stars, since the start.", "label")
BATCH_TIME = Histogram(
    "fervor_batch_seconds",
    "From a batch's fetch to its confirmation.",
    buckets=SECONDS,
    registry=REGISTRY,
)
DELAY = BulkHistogram(
    "fervor_delay_seconds", "From a message's timestamp to its outcome's confirmation.", SECONDS
)
SCORES = {
    end: BulkHistogram(f"fervor_{end}_probability", f"Probabilities of being {end}.", TENTHS)
    for end in ENDS
}

# Each series starts at 0, or Prometheus would miss its first rise.
for reason in UNSCORED_REASONS:
    UNSCORED_REVIEWS.labels(reason)
for reason in REASONS:
    DEAD_LETTERS.labels(reason)
for language in LANGUAGES:
    BY_LANGUAGE.labels(language)
for result in ("loaded", "refused"):
    RELOADS.labels(result)


def record(outcome: Outcome, now: float) -> None:
    scores, stamps = outcome.scores, outcome.places[:, 2]
    REVIEWS.count(scores.codes)
    DELAY.observe(np.maximum(now - stamps[stamps > 0] / 1000, 0))
    scored = scores.codes != UNSCORED
    for end, histogram in SCORES.items():
        histogram.observe(scores.probability(end)[scored])
    for reason, count in collections.Counter(scores.reasons[~scored].tolist()).items():
        UNSCORED_REVIEWS.labels(reason).inc(count)
    for rejection in outcome.others.values():
        (DEAD_LETTERS.labels(rejection.reason) if rejection else TOMBSTONES).inc()
    languages = zip(scores.language_names, np.bincount(scores.language_codes).data, strict=False)
    for language, count in languages:
        if language:
            BY_LANGUAGE.labels(language).inc(count)
    tags = np.count_nonzero(scores.tags & _TAG_BITS, axis=1)
    BY_THEME.counts += tags[: len(THEMES)]
    BY_URGENT_KIND.counts += tags[len(THEMES) :]
    rated = outcome.ratings > 0
    stars = outcome.ratings[rated]
    said = np.where(stars < 1.5, VERY_NEGATIVE, np.where(stars > 4.5, VERY_POSITIVE, NEITHER))
    RATED.count(scores.codes[rated], said)


def _share(end: int, axis: int) -> float:
    whole = RATED.counts.sum(axis)[end]
    return RATED.counts[end, end] / whole if whole else np.nan


for end in ENDS:
    PRECISION.labels(end).set_function(functools.partial(_share, LABELS.index(end), 1))
    RECALL.labels(end).set_function(functools.partial(_share, LABELS.index(end), 0))
