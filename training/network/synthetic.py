"""Made-up reviews, model-written and model-labelled, of kinds that real ones show too seldom.

Each kind is a few patterns with slots, and the stars that such a review would get. They teach
the network how words combine: "not great", "could not be happier", "X was bad, but Y is good".
"""

import re
import tomllib
from pathlib import Path

import numpy as np

from training.corpus import Corpus

_SLOT = re.compile(r"<(\w+)>")


def synthetic_reviews(count: int, rng: np.random.Generator) -> Corpus:
    book = tomllib.loads(Path(__file__).with_name("synthetic.toml").read_text(encoding="utf-8"))
    slots = {name: choices.strip().split("|") for name, choices in book["slots"].items()}

    def fill(pattern: str) -> str:
        return _SLOT.sub(lambda slot: fill(rng.choice(slots[slot[1]]).strip()), pattern)

    kinds = rng.choice(book["kind"], count)
    texts = [fill(rng.choice(kind["patterns"])) for kind in kinds]
    return Corpus.of(texts, [rng.choice(kind["stars"]) for kind in kinds], name="synthetic")
