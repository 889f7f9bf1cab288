"""Training on reviews both with and without their titles."""

import numpy as np

from training.corpus import Corpus

# A title often gives the verdict away, and a model that always had one would not learn to read on.
KEPT = 0.3


def with_some_titles(corpus: Corpus, rng: np.random.Generator) -> list[str]:
    skipped = corpus.title_lengths * (rng.random(len(corpus)) >= KEPT)
    return [text[skip:] for text, skip in zip(corpus.texts, skipped.tolist(), strict=True)]
