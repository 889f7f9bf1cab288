"""What `fervor train --from default` gains, on 75/25 splits of the four Blitzer sets."""

import numpy as np

from benchmarks.peer import DATA, Line
from fervor import Classifier, storage
from training.evaluation.metrics import END_NAMES, decisions
from training.intake import for_training, load
from training.papers.datasets import BLITZER
from training.recipes import adapt

TARGETS = (0.74, 0.79)


def run(quick: bool) -> list[Line]:
    """Mean F1 at each bundle's own thresholds. The peer is the bundled model, not adapted."""
    bundled = storage.load()[0].first
    figures = []
    for name in BLITZER:
        corpus = load([DATA / f"test/blitzer_{name}.jsonl.gz"])
        for seed in range(1 if quick else 4):
            train, test = corpus.split(0.25, seed)
            adapted = adapt.train(for_training(train), bundled, seed=seed)
            codes = [Classifier(bundle).score(test.texts).codes for bundle in (adapted, bundled)]
            figures.append(
                [[decisions(test.ends[:, end], c == end).f1 for c in codes] for end in (0, 1)]
            )
    return [
        Line(f"{name}, adapted to Blitzer", "F1", after, before, f"{target} or more")
        for name, (after, before), target in zip(
            END_NAMES, np.mean(figures, axis=0).tolist(), TARGETS, strict=True
        )
    ]
