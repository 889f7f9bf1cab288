"""The words of every language in one space, so that a label in one language teaches the others."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import normalize

from fervor.features import UNKNOWN
from fervor.vocabulary import Tokens, Vocabulary, end_to_end

_MEANING, _CONTEXT, _USAGE = 160, 96, 96  # columns of each kind of feature
_WINDOW, _COMMON = 4, 1e-4  # as in word2vec: words either side, and the share that is thinned out

Texts = Mapping[str, Sequence[str]]  # by language


class Language(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def readings(self) -> np.ndarray:
        """[word, size]: a multilingual encoder's reading of each word alone."""

    @property
    def english(self) -> list[str]: ...

    @property
    def links(self) -> sparse.csr_array:
        """[word, one of `english`]: how like they are, in shares."""

    def paraphrase(self, english: Sequence[str]) -> list[str]: ...


class Words:
    """The vocabularies end to end. They have one unknown word."""

    def __init__(self, languages: Mapping[str, Language]) -> None:
        self.languages, self.ids, count = languages, {}, 0
        for code, language in languages.items():
            self.ids[code] = np.append(UNKNOWN, count + np.arange(1, len(language.vocabulary)))
            count += len(language.vocabulary)

    def encode(self, texts: Texts) -> Tokens:
        each = {code: self.languages[code].vocabulary.encode(own) for code, own in texts.items()}
        return end_to_end([replace(own, ids=self.ids[code][own.ids]) for code, own in each.items()])

    def features(self, texts: Texts, rng: np.random.Generator) -> np.ndarray:
        """[word, feature]: what a word means, what its neighbours in `texts` mean, and its use.

        Use is known only for English. Other words have it from the English ones that they are like.
        """
        readings = {code: _standard(own.readings) for code, own in self.languages.items()}
        components = PCA(_MEANING, random_state=0).fit(readings["en"])
        meanings, neighbours = {}, {}
        for code, language in self.languages.items():
            meaning = components.transform(readings[code])
            neighbours[code] = _neighbours(language.vocabulary, texts[code], rng)
            context = neighbours[code] @ meaning[:, :_CONTEXT]
            meanings[code] = np.hstack([_standard(meaning), _standard(context)])
        svd = TruncatedSVD(_USAGE, n_iter=2, random_state=0)
        usage = _standard(svd.fit_transform(neighbours["en"]) / np.sqrt(svd.singular_values_))

        ids = {word: at for at, word in enumerate(self.languages["en"].vocabulary.words)}

        def of(code: str, language: Language) -> np.ndarray:
            if code == "en":
                return np.hstack([meanings[code], usage])
            linked = [ids.get(word, UNKNOWN) for word in language.english]
            meaning = meanings[code] + language.links @ meanings["en"][linked]
            return np.hstack([_standard(meaning), _standard(language.links @ usage[linked])])

        return np.vstack([of(*each) for each in self.languages.items()], dtype=np.float32)


def _neighbours(
    vocabulary: Vocabulary, texts: Sequence[str], rng: np.random.Generator
) -> sparse.csr_array:
    """[word, word]: positive pointwise mutual information."""
    ids, size = vocabulary.encode(texts).ids, len(vocabulary)
    ids = ids[rng.random(len(ids)) ** 2 < _COMMON * len(ids) / np.bincount(ids)[ids]]
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for gap in range(1, _WINDOW + 1):
        ones = np.ones(len(ids) - gap, np.float32)
        counts += sparse.csr_array((ones, (ids[gap:], ids[:-gap])), counts.shape)
    pairs = sparse.coo_array(counts + counts.T)
    totals = pairs.sum(axis=1)
    shares = totals**0.75 / (totals**0.75).sum()
    pairs.data = np.log(pairs.data / totals[pairs.row] / shares[pairs.col]).clip(0)
    return pairs.tocsr()


def _standard(vectors: np.ndarray) -> np.ndarray:
    """Centred, and each of a length that gives its entries a spread of 1."""
    return normalize(vectors - vectors.mean(axis=0)) * vectors.shape[1] ** 0.5
