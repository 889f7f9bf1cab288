"""The reviews that a recipe keeps back, and how its model does on them."""

import numpy as np

from training.corpus import Corpus
from training.evaluation.metrics import average_precision, decisions
from training.progress import say

HELD_OUT = 0.2
MOST_HELD_OUT = 20_000


def split(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    return corpus.split(min(HELD_OUT, MOST_HELD_OUT / len(corpus)), seed)


def report(name: str, truth: np.ndarray, values: np.ndarray, flagged: np.ndarray) -> None:
    """Tells how one end does on the held-out reviews."""
    say(
        f"{name}, on {len(truth):,} held-out reviews: "
        f"F1 {decisions(truth, flagged).f1:.3f}, "
        f"average precision {average_precision(truth, values):.3f}"
    )
