"""What the bundled model does with other languages, with its evidence taken out, and with names."""

import random
import re

import numpy as np

from benchmarks.accuracy import compared_rows, probabilities
from benchmarks.peer import DATA, Line, corpus
from fervor import Classifier
from fervor.labels import UNSCORED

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
    foreign, english = unscored_shares(model)
    by_evidence, by_chance = falls_without_phrases(model, texts)
    return [
        Line(
            "Other languages, five words or more", "% unscored", 100 * foreign, target="97 or more"
        ),
        Line("English test texts", "% unscored", 100 * english, target="0.5 or less"),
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
    ]


def unscored_shares(model: Classifier) -> tuple[float, float]:
    def texts(folder: str) -> list[str]:
        return [row["text"] for path in DATA.glob(f"{folder}/*.gz") for row in corpus(path)]

    foreign = [text for text in texts("other-languages") if len(text.split()) >= 5]
    shares = [(model.score(each).codes == UNSCORED).mean() for each in (foreign, texts("test"))]
    return shares[0], shares[1]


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
