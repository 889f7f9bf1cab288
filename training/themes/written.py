"""Made-up reviews, model-written and model-labelled, of domains and kinds that the corpora lack.

In a language's file, a heading names a domain or a kind. `2 sw | Text` under it is a review with
two stars, about service and waiting. `hard.txt` is like those: English sarcasm with its sincere
twins, calm reports, negations and texts with no opinion. `by_sentence.txt` has longer English
reviews, with no stars: a sentence a line, and a blank line after each review.
"""

from pathlib import Path

import numpy as np

from training.corpus import Corpus
from training.themes.labels import sections, targets
from training.themes.targeted import Targeted

_FOLDER = Path(__file__).with_name("reviews")
HARD = "hard"


def written_reviews(name: str) -> tuple[Corpus, np.ndarray]:
    """The reviews of a language, or the HARD ones, and their [review, tag] targets."""
    _, groups = sections(_FOLDER / f"{name}.txt")
    lines = [line.split(" ", 3) for _, own in groups for line in own.strip().splitlines()]
    stars, codes, _, texts = zip(*lines, strict=True)
    corpus = Corpus.of(texts, list(map(int, stars)), name="written")
    return corpus, np.array(list(map(targets, codes)))


def reviews_by_sentence() -> list[Targeted]:
    """Each review's sentences."""
    _, groups = sections(_FOLDER / "by_sentence.txt")
    reviews = []
    for review in (each for _, own in groups for each in own.strip().split("\n\n")):
        codes, texts = zip(*(line.split(" | ", 1) for line in review.splitlines()), strict=True)
        reviews.append(Targeted(list(texts), np.array(list(map(targets, codes)))))
    return reviews
