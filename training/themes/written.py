"""Made-up reviews, model-written and model-labelled, of domains and kinds that the corpora lack.

In a language's file, a heading names a domain or a kind. `2 sw | Text` under it is a review with
two stars, about service and waiting.
"""

from pathlib import Path

import numpy as np

from training.corpus import Corpus
from training.themes.labels import sections, targets

_FOLDER = Path(__file__).with_name("reviews")


def written_reviews(language: str) -> tuple[Corpus, np.ndarray]:
    """The reviews, and their [review, tag] targets."""
    _, groups = sections(_FOLDER / f"{language}.txt")
    lines = [line.split(" ", 3) for _, own in groups for line in own.strip().splitlines()]
    stars, codes, _, texts = zip(*lines, strict=True)
    corpus = Corpus.of(texts, list(map(int, stars)), name="written")
    return corpus, np.array(list(map(targets, codes)))
