"""Made-up reviews, model-written and model-labelled, of kinds that real ones show too seldom.

Each kind is a few patterns with slots, and the stars that such a review would get. They teach
the network how words combine: "not great", "could not be happier", "X was bad, but Y is good".
"""

import re
import tomllib
from pathlib import Path
from typing import TypeVar

import numpy as np

from training.corpus import Corpus

T = TypeVar("T")

_SLOT = re.compile(r"<(\w+)>")
SHORT_SENTENCE = re.compile(r"(?:^|(?<=[.!] ))[^.!?<\n]{20,70}[.!?]")
_WITH_FULL_STOP = 0.6  # people often leave the last one out


class Patterns:
    def __init__(self, language: str, rng: np.random.Generator) -> None:
        self._book, self._rng = _read("others") | _read(language), rng
        self._slots = {name: each.split("|") for name, each in self._book["slots"].items()}

    def reviews(self, count: int) -> Corpus:
        kinds = [self._pick(self._book["kind"]) for _ in range(count)]
        texts = [self._fill(self._pick(kind["patterns"]), self._slots) for kind in kinds]
        texts = [t if self._rng.random() < _WITH_FULL_STOP else t.removesuffix(".") for t in texts]
        return Corpus.of(texts, [self._pick(kind["stars"]) for kind in kinds], name="synthetic")

    def sarcasm(self, count: int, real: Corpus) -> Corpus:
        """Words of praise around real complaints, which are more varied than any patterns."""
        return self._praising(real.take(real.stars == 1), self._rng.choice([1, 1, 2], count))

    def sincerity(self, count: int, real: Corpus) -> Corpus:
        """The same words around real praise, or they alone would mean sarcasm."""
        return self._praising(real.take(real.stars == 5), np.full(count, 5))

    def _praising(self, real: Corpus, stars: np.ndarray) -> Corpus:
        found = [each for text in real.texts for each in SHORT_SENTENCE.findall(text)[:2]]
        slots = self._slots | {"sentence": found}
        texts = [self._fill(self._pick(self._book["sarcastic"]), slots) for _ in stars]
        return Corpus.of(texts, stars, name="sarcasm")

    def _fill(self, pattern: str, slots: dict[str, list[str]]) -> str:
        return _SLOT.sub(lambda at: self._fill(self._pick(slots[at[1]]).strip(), slots), pattern)

    def _pick(self, choices: list[T]) -> T:
        return choices[self._rng.integers(len(choices))]


def _read(name: str) -> dict:
    path = Path(__file__).with_name("patterns") / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))
