"""Texts with their tags' targets, and ways to make more of them."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np


class Targeted(NamedTuple):
    texts: list[str]
    targets: np.ndarray  # [text, tag]; NaN where not known

    def sample(self, count: int, rng: np.random.Generator) -> "Targeted":
        """With replacement."""
        return self.take(rng.integers(len(self.texts), size=count))

    def part(self, share: float, rng: np.random.Generator) -> "Targeted":
        return self.take(np.flatnonzero(rng.random(len(self.texts)) < share))

    def as_one(self) -> "Targeted":
        return Targeted([" ".join(self.texts)], self.targets.max(axis=0, keepdims=True))

    def take(self, rows: np.ndarray) -> "Targeted":
        return Targeted([self.texts[row] for row in rows], self.targets[rows])


def joined(parts: Sequence[Targeted]) -> Targeted:
    texts, each = zip(*parts, strict=True)
    return Targeted(list(chain(*texts)), np.vstack(each))


def side_by_side(sources: Sequence[Targeted], count: int, rng: np.random.Generator) -> Targeted:
    """Texts made of one from each source, in any order, with the tags of all."""
    texts, known = zip(*(source.sample(count, rng) for source in sources), strict=True)
    each = rng.permuted(np.array(texts, object), axis=0).T
    return Targeted(["\n".join(parts) for parts in each], np.max(known, axis=0))
