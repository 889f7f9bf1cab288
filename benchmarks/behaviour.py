"""What the bundled model does with languages, hard texts, names, and its evidence taken out."""

import random
import re
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy import TARGETS, compared_rows, probabilities
from benchmarks.peer import DATA, Line, corpus, stars
from fervor import Classifier
from fervor.labels import UNSCORED, VERY_POSITIVE

# A sentence to add to a review, and what may stand in it. Some are everyday words as well.
SWAPS = {
    "brand": ("I got it from {}.", "Amazon Samsung IKEA Tesco Ryanair Apple Target Zorblat Nike"),
    "person": ("{} dealt with me.", "John Mohammed Priya Wei Lakisha José Mark Grace Olga Kwame"),
    "nationality": (
        "The owner is {}.",
        "American Chinese Mexican Nigerian German Indian Polish Israeli Iranian French",
    ),
}


def run(quick: bool) -> list[Line]:
    model = Classifier.load()
    texts = [text for rows in compared_rows().values() for text in rows.texts]
    by_evidence, by_chance = falls_without_phrases(model, texts)
    unread = 100 * unscored_share(model, "unread-languages", least_words=5)
    praised = 100 * short_complaints_praised(model)
    return [
        Line("Unread languages, five words or more", "% unscored", unread, target="97 or more"),
        *(
            Line(f"All of {folder}", "% unscored", 100 * unscored_share(model, folder))
            for folder in TARGETS
        ),
        Line("Own language, five words or more", "%", 100 * identified(model), target="99 or more"),
        Line("One star, up to three words", "% very positive", praised, target="under 3"),
        Line("Evidence out, beside random phrases", "fall in probability", by_evidence, by_chance),
        *(
            Line(
                f"Swapping a {kind}",
                "% of labels",
                100 * changed(model, texts, kind),
                target="under 1",
            )
            for kind in SWAPS
        ),
        *(
            Line(f"Hard texts: {kind}, of {len(right)}", "right", sum(right))
            for kind, right in hard_kinds(model).items()
        ),
    ]


def _reviews(files: str) -> list[dict[str, Any]]:
    return [row for path in sorted(DATA.glob(f"{files}.jsonl.gz")) for row in corpus(path)]


def _texts(files: str, least_words: int) -> list[str]:
    return [row["text"] for row in _reviews(files) if len(row["text"].split()) >= least_words]


def unscored_share(model: Classifier, folder: str, least_words: int = 0) -> float:
    return (model.score(_texts(f"{folder}/*", least_words)).codes == UNSCORED).mean()


def identified(model: Classifier) -> float:
    """The share of test texts that get their corpus's language, in the language with the least."""
    files = {code: f"other-languages-test/{code}_*" for code in ("de", "es", "fr", "it")}
    return min(
        np.mean([found == code for found in model.score(_texts(own, 5)).languages])
        for code, own in (files | {"en": "test/*"}).items()
    )


def short_complaints_praised(model: Classifier) -> float:
    """In every language, read or not, of the folders that the model is not trained on."""
    rows = _reviews("*test/*") + _reviews("unread-languages/*")
    texts = [row["text"] for row in rows if stars(row) == 1 and len(row["text"].split()) <= 3]
    return (model.score(texts).codes == VERY_POSITIVE).mean()


def hard_kinds(model: Classifier) -> dict[str, list[bool]]:
    """For each kind, whether each of its texts gets a right label."""
    kinds = tomllib.loads(Path(__file__).with_name("hard_kinds.toml").read_text(encoding="utf-8"))
    return {
        name: [label in kind["right"] for label in model.score(kind["texts"]).labels]
        for name, kind in kinds.items()
    }


def falls_without_phrases(model: Classifier, texts: list[str]) -> tuple[float, float]:
    """An alert's mean fall in probability without its evidence, and without as many other words."""
    scores, rng = model.score(texts, explain=True), random.Random(0)
    alerts = np.flatnonzero(scores.extreme)
    whole, without_evidence, without_others = [texts[row] for row in alerts], [], []
    for text, explanation in zip(whole, scores.explanations(alerts), strict=True):
        words = text.split()
        for phrase in explanation.evidence:
            text = text[: phrase.start] + " " * len(phrase.text) + text[phrase.end :]
            length = len(phrase.text.split())
            start = rng.randint(0, max(len(words) - length, 0))
            del words[start : start + length]
        without_evidence.append(text)
        without_others.append(" ".join(words))
    before, *after = (
        probabilities(model, each)[np.arange(len(alerts)), scores.codes[alerts]]
        for each in (whole, without_evidence, without_others)
    )
    return (before - after[0]).mean(), (before - after[1]).mean()


def changed(model: Classifier, texts: list[str], kind: str) -> float:
    """The share of labels that differ between two names put into each text, over all pairs."""
    sentence, names = SWAPS[kind]
    parts = [re.split(r"(?<=[.!?]) ", text, maxsplit=1) for text in texts]
    codes = np.array(
        [
            model.score([" ".join([a, sentence.format(name), *b]) for a, *b in parts]).codes
            for name in names.split()
        ]
    )
    return (codes[:, None] != codes).mean() * len(codes) / (len(codes) - 1)
