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
_WITH_FULL_STOP = 0.6  # people often leave the last one out


def synthetic_reviews(count: int, rng: np.random.Generator, language: str = "en") -> Corpus:
    book = _read("others") | _read(language)
    slots = {name: choices.split("|") for name, choices in book["slots"].items()}

    def pick(choices: list[T]) -> T:
        return choices[rng.integers(len(choices))]

    def fill(pattern: str) -> str:
        return _SLOT.sub(lambda slot: fill(pick(slots[slot[1]]).strip()), pattern)

    kinds = [pick(book["kind"]) for _ in range(count)]
    texts = [fill(pick(kind["patterns"])) for kind in kinds]
    texts = [text if rng.random() < _WITH_FULL_STOP else text.removesuffix(".") for text in texts]
    return Corpus.of(texts, [pick(kind["stars"]) for kind in kinds], name="synthetic")


def _read(name: str) -> dict:
    path = Path(__file__).with_name("patterns") / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))
