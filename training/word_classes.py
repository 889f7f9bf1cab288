"""Which words the lexicon features count: the two lexicons, negations and intensifiers."""

import tomllib
from pathlib import Path

import numpy as np

from fervor.features import COUNTED
from fervor.vocabulary import Vocabulary

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_COMMONEST = 500
_IN_LEXICONS = ("very_negative", "not_very_negative", "very_positive", "not_very_positive")


def word_classes(
    vocabulary: Vocabulary, in_lexicons: np.ndarray, language: str | None = None
) -> np.ndarray:
    """`Extractor.word_classes`, from a bool [word, 4] of the lexicons' four classes.

    The language is by default the one whose lists best fit the commonest words. One that has no
    lists counts no negations or intensifiers, and n-grams do their work.
    """
    classes = np.zeros((len(vocabulary), len(COUNTED)), bool)
    classes[:, [COUNTED.index(name) for name in _IN_LEXICONS]] = in_lexicons
    for name, words in _WORDS.get(language or _likeliest(vocabulary), {}).items():
        classes[np.isin(vocabulary.words, words.split()), COUNTED.index(name)] = True
    return classes


def _likeliest(vocabulary: Vocabulary) -> str:
    commonest = set(vocabulary.words[:_COMMONEST])
    return max(
        _WORDS, key=lambda name: len(commonest & set(" ".join(_WORDS[name].values()).split()))
    )
