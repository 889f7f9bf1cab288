"""Which words the lexicon features count: the two lexicons, negations and intensifiers."""

import numpy as np

from fervor.features import COUNTED
from fervor.vocabulary import Vocabulary

# English only. In another language these two features stay at zero, and n-grams do their work.
_NEGATIONS = """
    no not none nobody nothing neither nor nowhere never cannot without
    aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent
    wont wouldnt
"""
_INTENSIFIERS = """
    absolutely almost amazingly awfully barely completely deeply definitely entirely especially
    exceptionally extremely fairly fully hardly highly hugely incredibly insanely mostly quite
    really remarkably ridiculously seriously so super terribly thoroughly too totally truly
    unbelievably utterly very
"""
_IN_LEXICONS = ("very_negative", "not_very_negative", "very_positive", "not_very_positive")


def word_classes(vocabulary: Vocabulary, in_lexicons: np.ndarray) -> np.ndarray:
    """`Extractor.word_classes`, from a bool [word, 4] of the lexicons' four classes."""
    words = np.array(vocabulary.words)
    classes = np.zeros((len(words), len(COUNTED)), bool)
    classes[:, [COUNTED.index(name) for name in _IN_LEXICONS]] = in_lexicons
    negations = np.isin(words, _NEGATIONS.split()) | np.char.endswith(words, "n't")
    classes[:, COUNTED.index("negation")] = negations
    classes[:, COUNTED.index("intensifier")] = np.isin(words, _INTENSIFIERS.split())
    return classes
