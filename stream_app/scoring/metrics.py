"""What the scoring stage tells Prometheus. No label's values come from a message."""

import collections
import functools
import itertools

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
    VERY_NEGATIVE,
    VERY_POSITIVE,
)
from fervor.scores import Scores
from stream_app.messages.parse import REASONS
from stream_app.metrics import REGISTRY, BulkHistogram
from stream_app.scoring.batch import Outcome

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
TENTHS = [tenth / 10 for tenth in range(1, 11)]


def _counter(name: str, help: str, *labels: str) -> Counter:
    return Counter(f"fervor_{name}", help, labels, registry=REGISTRY)


def _gauge(name: str, help: str, *labels: str) -> Gauge:
    return Gauge(f"fervor_{name}", help, labels, registry=REGISTRY)


REVIEWS = _counter("reviews", "Reviews whose outcome the broker has confirmed.", "label")
UNSCORED_REVIEWS = _counter("unscored", "Reviews that the model could not read.", "reason")
BY_THEME = _counter("theme_reviews", "Reviews that make a point about the theme.", "theme")
BY_URGENT_KIND = _counter("urgent_reviews", "Reviews that report the urgent kind.", "kind")
BY_LANGUAGE = _counter("language_reviews", "Reviews in the language.", "language")
DEAD_LETTERS = _counter("dead_letters", "Messages that were no review.", "reason")
TOMBSTONES = _counter("tombstones", "Messages without a value, which are skipped.")
RATED = _counter(
    "rated_reviews", "Reviews by label, and by what their stars say.", "label", "stars"
)
EXPIRED = _counter("expired_reviews", "Messages that Kafka deleted before they were read.")
REFUSALS = _counter("produce_refusals", "Messages that the broker refused, and got again.")
FAILED_COMMITS = _counter("commit_failures", "Commits that failed. A later one makes up for it.")
RELOADS = _counter("model_reloads", "New model bundles, loaded or refused.", "result")
MODEL = Info("fervor_model", "The model in use.", registry=REGISTRY)
LAG = _gauge("consumer_lag", "Messages not yet read.", "partition")
IN_GROUP = _gauge("in_group", "1 while the worker is in its group.")
SINCE_TURN = _gauge("loop_age_seconds", "Since the scoring loop last went round.")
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
_reviews = [REVIEWS.labels(label) for label in LABELS]
_tags = [(BY_THEME if tag in THEMES else BY_URGENT_KIND).labels(tag) for tag in TAGS]
_confusion = np.zeros((len(LABELS), len(LABELS)), np.int64)  # by label, and by what the stars say
for labels in itertools.product(LABELS, [*ENDS, "neither"]):
    RATED.labels(*labels)
for reason in UNSCORED_REASONS:
    UNSCORED_REVIEWS.labels(reason)
for reason in REASONS:
    DEAD_LETTERS.labels(reason)
for language in LANGUAGES:
    BY_LANGUAGE.labels(language)
for result in ("loaded", "refused"):
    RELOADS.labels(result)


def record(outcome: Outcome, now: float) -> None:
    for counter, count in zip(_reviews, np.bincount(outcome.scores.codes).tolist(), strict=False):
        counter.inc(count)
    DELAY.observe(np.maximum(now - outcome.places[outcome.places[:, 2] > 0, 2] / 1000, 0))
    scored = outcome.scores.codes != UNSCORED
    for end, histogram in SCORES.items():
        histogram.observe(outcome.scores.probability(end)[scored])
    for reason, count in collections.Counter(outcome.scores.reasons[~scored].tolist()).items():
        UNSCORED_REVIEWS.labels(reason).inc(count)
    for rejection in outcome.others.values():
        (DEAD_LETTERS.labels(rejection.reason) if rejection else TOMBSTONES).inc()
    _record_tags(outcome.scores)
    _record_ratings(outcome)


def _record_tags(scores: Scores) -> None:
    bits = np.unpackbits(scores.tags.astype("<u2").view(np.uint8), bitorder="little")
    for counter, count in zip(_tags, bits.reshape(-1, 16).sum(axis=0).tolist(), strict=False):
        counter.inc(count)
    for language, count in zip(
        scores.language_names, np.bincount(scores.language_codes).tolist(), strict=False
    ):
        if language:
            BY_LANGUAGE.labels(language).inc(count)


def _record_ratings(outcome: Outcome) -> None:
    ratings = [review.rating or 0.0 for review in outcome.reviews]
    if not any(ratings):
        return
    stars = np.array(ratings)
    truth = np.where(stars < 1.5, VERY_NEGATIVE, np.where(stars > 4.5, VERY_POSITIVE, NEITHER))
    counts = np.zeros_like(_confusion)
    np.add.at(counts, (outcome.scores.codes, truth), stars > 0)
    for label, said in np.argwhere(counts).tolist():
        RATED.labels(LABELS[label], LABELS[said]).inc(counts[label, said])
    _confusion[:] += counts


def _share(end: int, axis: int) -> float:
    whole = _confusion.sum(axis)[end]
    return _confusion[end, end] / whole if whole else np.nan


for end in ENDS:
    PRECISION.labels(end).set_function(functools.partial(_share, LABELS.index(end), 1))
    RECALL.labels(end).set_function(functools.partial(_share, LABELS.index(end), 0))
