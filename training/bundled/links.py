"""Which English words each word of another vocabulary is like."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from training.bundled.dictionaries import Translations

_WELL_LEARNED = 15_000  # of the English words, commonest first
_NEAREST, _TEMPERATURE = 10, 0.04
_IN_BOOK = 2  # the weight of a word's entries in the dictionaries, beside 1 for its neighbours


def nearest(readings: np.ndarray, english: np.ndarray) -> sparse.csr_array:
    """[word, English word] shares, by an encoder's readings of each."""
    ours, theirs = (normalize(each - each.mean(axis=0)) for each in (readings, english))
    likeness = ours @ theirs[:_WELL_LEARNED].T
    # Some words are near to everything, so each is judged against its own neighbourhood (CSLS).
    likeness -= np.partition(likeness[::4], -3, axis=0)[-3:].mean(axis=0) / 2
    columns = np.argpartition(likeness, -_NEAREST)[:, -_NEAREST:]
    shares = softmax(np.take_along_axis(likeness, columns, 1) / _TEMPERATURE, axis=1)
    starts = np.arange(len(ours) + 1) * _NEAREST
    return sparse.csr_array((shares.ravel(), columns.ravel(), starts), (len(ours), len(theirs)))


def corrected(
    links: sparse.csr_array,
    words: Sequence[str],
    english: Sequence[str],
    books: Iterable[Translations],
    shared: Iterable[str],
) -> sparse.csr_array:
    """With what is known: the dictionaries, and the words that are the same in English."""
    ours, theirs = ({word: at for at, word in enumerate(each)} for each in (words, english))
    known = sparse.dok_array(links.shape, dtype=np.float32)
    for phrase, choices in chain.from_iterable(book.items() for book in books):
        for choice in choices:
            if phrase in theirs and choice in ours and choice:
                known[ours[choice], theirs[phrase]] += 1
    same = [(ours[word], theirs[word]) for word in shared if word in theirs]
    for at in same:
        known[at] = 1
    unsure = np.ones((len(words), 1), np.float32)
    unsure[[row for row, _ in same]] = 0
    both = links * unsure + _IN_BOOK * normalize(known.tocsr(), "l1")
    return sparse.csr_array(normalize(both, "l1"))


def near_words(
    links: sparse.csr_array, words: Sequence[str], english: Sequence[str]
) -> Translations:
    """For each English word, the words that are like it, repeated by how like and how common."""
    commonness = (np.arange(len(words)) + 30.0) ** -0.7
    chances = sparse.coo_array(normalize(links.power(2) * commonness[:, None], "l1", axis=0))
    near: dict[str, list[str]] = defaultdict(list)
    for row, column, chance in zip(chances.row, chances.col, chances.data, strict=True):
        near[english[column]] += [words[row]] * round(20 * chance)
    return near
