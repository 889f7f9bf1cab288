"""Which words the lexicon features count: the two lexicons, negations and intensifiers."""

import tomllib
from pathlib import Path

import numpy as np

from fervor.features import COUNTED
from fervor.vocabulary import Vocabulary

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_COMMONEST = 500
_LEAST_LISTED = 0.02  # of those words. A language's own lists have 3% to 5%, and a neighbour's 1%
_IN_LEXICONS = ("very_negative", "not_very_negative", "very_positive", "not_very_positive")


def word_classes(vocabulary: Vocabulary, in_lexicons: np.ndarray) -> np.ndarray:
    """`Extractor.word_classes`, from a bool [word, 4] of the lexicons' four classes.

    A language that has no lists counts no negations or intensifiers, and n-grams do their work.
    """
    classes = np.zeros((len(vocabulary), len(COUNTED)), bool)
    classes[:, [COUNTED.index(name) for name in _IN_LEXICONS]] = in_lexicons
    for name, words in _lists_for(vocabulary).items():
        classes[np.isin(vocabulary.words, words.split()), COUNTED.index(name)] = True
    return classes


def _lists_for(vocabulary: Vocabulary) -> dict[str, str]:
    """Those that fit its commonest words. Spanish ones would make Portuguese "no" a negation."""
    commonest = set(vocabulary.words[:_COMMONEST])

    def listed(lists: dict[str, str]) -> int:
        return len(commonest.intersection(" ".join(lists.values()).split()))

    best = max(_WORDS.values(), key=listed)
    return best if listed(best) >= _LEAST_LISTED * len(commonest) else {}
