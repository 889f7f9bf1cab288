import itertools

import numpy as np
import pytest

from fervor.features import COUNTED
from training.vocabulary import build_vocabulary
from training.word_classes import word_classes

FILLER = " ".join(map("".join, itertools.product("bdgkmprt", "aeiou", "fljvz", "ao")))


@pytest.mark.parametrize(
    ("text", "negations"),
    [
        (
            "no nunca nada ni sin muy tan casi bastante demasiado realmente",
            {"no", "nunca", "nada", "ni", "sin"},
        ),
        ("no restaurante não nunca nada muito bastante realmente", set()),
    ],
    ids=["Spanish", "Portuguese"],
)
def test_a_language_takes_no_negations_from_its_neighbour(text, negations):
    vocabulary = build_vocabulary([f"{text} {FILLER}"] * 2)
    classes = word_classes(vocabulary, np.zeros((len(vocabulary), 4), bool))
    assert (
        set(itertools.compress(vocabulary.words, classes[:, COUNTED.index("negation")]))
        == negations
    )
