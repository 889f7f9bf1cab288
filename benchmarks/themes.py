"""Themes and urgent kinds at the bundled model's own thresholds, on reviews it never learned."""

import functools
import json
from collections.abc import Iterator

import numpy as np
from sklearn.metrics import f1_score, precision_recall_fscore_support

from benchmarks.peer import DATA, Line, corpus
from fervor import Classifier
from fervor.labels import LANGUAGES, TAGS, THEMES
from training.themes.labels import HELD_OUT, TOSS_UP, labelled_reviews, language_of

URGENT = slice(len(THEMES), None)
FEWEST = 8  # reviews of a theme in a language, for its F1 to count
# People gave each complaint one reason, so a tweet's other themes count against precision.
AIRLINE_REASONS = {
    "service": {"Customer Service Issue", "Flight Attendant Complaints"},
    "waiting": {"Late Flight", "Cancelled Flight", "longlines"},
    "delivery": {"Lost Luggage", "Damaged Luggage"},
}


def run(quick: bool) -> list[Line]:
    model = Classifier.load()
    return [*other_domains(model), *airline_tweets(model), *languages(model)]


def other_domains(model: Classifier) -> Iterator[Line]:
    with (DATA / "themes" / "test" / "model_labelled.jsonl").open() as lines:
        rows = list(map(json.loads, lines))
    read = functools.cache(lambda name: list(corpus(DATA / "test" / f"{name}.jsonl.gz")))
    found = _tags(model, [read(row["corpus"])[row["row"]]["text"] for row in rows])
    truth = np.array(
        [[TOSS_UP if t in row["unsure"] else t in row["labels"] for t in TAGS] for row in rows]
    )
    each = _f1_of_each(truth, found)
    yield from (Line(tag, "F1", f1) for tag, f1 in zip(TAGS, each, strict=True))
    yield Line("Themes, mean", "F1", each[: len(THEMES)].mean(), target="0.78")
    urgent = found[:, URGENT].any(axis=1)
    yield from _decisions("Any urgent kind", truth[:, URGENT].max(axis=1), urgent, "0.75", "0.65")
    share = urgent[[row["stratum"] == "random" for row in rows]].mean()
    yield Line("Urgent, of reviews drawn at random", "share", share, target="0.04 or less")


def airline_tweets(model: Classifier) -> Iterator[Line]:
    every = corpus(DATA / "themes" / "test" / "airline_tweets.jsonl.gz")
    tweets = [tweet for tweet in every if set(tweet["labels"]) - {"Can't Tell"}]
    found = _tags(model, [tweet["text"] for tweet in tweets])
    for theme, reasons in AIRLINE_REASONS.items():
        truth = np.array([not reasons.isdisjoint(tweet["labels"]) for tweet in tweets])
        yield from _decisions(f"Airline tweets, {theme}", truth, found[:, TAGS.index(theme)])


def languages(model: Classifier) -> Iterator[Line]:
    """Each is set beside English on the themes that it has enough of."""
    held_out = [review for review in labelled_reviews(DATA) if review.stratum == HELD_OUT]
    codes = np.array([language_of(review.corpus) for review in held_out])
    truth = np.array([review.targets for review in held_out])
    found = _tags(model, [review.text for review in held_out])
    each = {code: _f1_of_each(truth[codes == code], found[codes == code]) for code in LANGUAGES}
    for code in LANGUAGES[1:]:
        themes = np.flatnonzero((truth[codes == code, : len(THEMES)] == 1).sum(axis=0) >= FEWEST)
        ours, english = each[code][themes].mean(), each["en"][themes].mean()
        name = f"Mean of {len(themes)} themes, {code}, beside English"
        yield Line(name, "F1", ours, english, "within 0.1")
    urgent, others = truth[:, URGENT].max(axis=1), codes != "en"
    yield from _decisions(
        "Any urgent kind, other languages", urgent[others], found[others, URGENT].any(axis=1)
    )


def _tags(model: Classifier, texts: list[str]) -> np.ndarray:
    """bool [text, tag]. An unscored text has none."""
    return model.score(texts).tags[:, None] >> np.arange(len(TAGS)) & 1 > 0


def _f1_of_each(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    columns = zip(truth.T, found.T, strict=True)
    return np.array(
        [f1_score(t == 1, f, sample_weight=t != TOSS_UP, zero_division=0) for t, f in columns]
    )


def _decisions(
    name: str, truth: np.ndarray, found: np.ndarray, recall_target: str = "", f1_target: str = ""
) -> Iterator[Line]:
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth == 1, found, sample_weight=truth != TOSS_UP, average="binary", zero_division=0
    )
    yield Line(name, "precision", precision)
    yield Line(name, "recall", recall, target=recall_target)
    yield Line(name, "F1", f1, target=f1_target)
