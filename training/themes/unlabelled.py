"""Real reviews with no label, on which teachers pass on what they know."""

from pathlib import Path

import numpy as np

from fervor.labels import THEMES
from fervor.vocabulary import Tokens
from training.themes.labels import read_corpus, sentences

LOW, HIGH = 4000, 2500  # reviews from each corpus, of one or two stars and of more
REVIEWS_FOR_PASSAGES = 25_000  # from each corpus
_LONGEST, _LONGEST_PASSAGE = 1500, 600  # characters
_SENTENCES_IN_PASSAGE = [1, 1, 2, 2, 3, 4, 6]


def reviews(corpus: Path, rng: np.random.Generator) -> list[str]:
    """Low stars are a large share, as the rarer themes and the urgent kinds are mostly there."""
    is_low = {r["text"][:_LONGEST]: r["rating"] <= 0.4 * r["scale"] for r in read_corpus(corpus)}
    texts = np.array([text for text in is_low if text.strip()], object)
    rng.shuffle(texts)
    low = np.array([is_low[text] for text in texts])
    return [*texts[low][:LOW], *texts[~low][:HIGH]]


def passages(texts: list[str], rng: np.random.Generator) -> list[str]:
    """Some of the texts, cut into runs of sentences. A transformer's time goes further on those."""
    found = []
    for row in rng.permutation(len(texts))[:REVIEWS_FOR_PASSAGES]:
        left = sentences(texts[row])
        while left:
            count = _SENTENCES_IN_PASSAGE[rng.integers(len(_SENTENCES_IN_PASSAGE))]
            found.append(" ".join(left[:count])[:_LONGEST_PASSAGE])
            left = left[count:]
    return found


def worth_asking(
    tokens: Tokens, answers: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows, drawn for rare words and for doubt in a head's [text, tag] `answers`, for each word."""
    doubts = answers * (1 - answers)
    doubt = doubts[:, : len(THEMES)].sum(axis=1) + 4 * doubts[:, len(THEMES) :].sum(axis=1)
    rarity = 1 / np.bincount(tokens.ids)[tokens.ids]
    rare = np.bincount(np.arange(len(tokens)).repeat(tokens.lengths), rarity, len(tokens))
    chances = (doubt + 3 * rare + 0.02) ** 2 / (tokens.lengths + 10)
    return rng.choice(
        len(tokens), min(count, len(tokens)), replace=False, p=chances / chances.sum()
    )
