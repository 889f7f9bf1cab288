"""One language of the bundled model: its reviews, its words, and how those relate to English."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from fervor.bundle import Extractor
from fervor.features import COUNTED
from fervor.vocabulary import Vocabulary
from training.bundled import links
from training.bundled.dictionaries import Translations, glossary, paraphrase, phrase_book
from training.encoder import Encoder
from training.network.pretrained import in_words
from training.network.synthetic import Patterns
from training.tagging import UNTAGGED, Term, is_word
from training.themes import examples
from training.vocabulary import build_vocabulary

ENGLISH = "en"
WORDS = 22_000  # in each other language
_IN_LEXICONS = [at for at, name in enumerate(COUNTED) if "very_" in name]


@dataclass(frozen=True)
class Language:
    code: str
    vocabulary: Vocabulary
    readings: np.ndarray  # [word, size]: a multilingual encoder's, of each word alone
    links: sparse.csr_array  # [word, one of `english`]
    english: list[str]

    @classmethod
    def of(
        cls, code: str, texts: Sequence[str], english: list[str], english_readings: np.ndarray
    ) -> "Language":
        keep = examples.vocabulary(code)
        if code == ENGLISH:
            books = []
            vocabulary = build_vocabulary(texts, keep=keep)
        else:
            book = phrase_book(code)
            patterns = Patterns(code, np.random.default_rng(0)).reviews(10_000).texts
            vocabulary = build_vocabulary(
                texts, size=WORDS, keep=chain(keep, patterns, *book.values())
            )
            books = [book, glossary(code, vocabulary.words)]
        words = vocabulary.words
        shared = [word for word in words if code == ENGLISH or not is_word(word)]
        own = readings(words)
        guessed = links.nearest(own, english_readings)
        return cls(
            code, vocabulary, own, links.corrected(guessed, words, english, books, shared), english
        )

    def paraphrase(self, english: Sequence[str]) -> list[str]:
        return paraphrase(english, phrase_book(self.code), self._near_words, seed=0)

    def terms(self, english: Extractor) -> list[Term | None]:
        """The adjectives and adverbs, taken to be the words that are most like English ones."""
        shares = self.links @ english.word_classes[:, _IN_LEXICONS].any(axis=1)
        return [
            Term(word, UNTAGGED) if share > 0.5 and is_word(word) else None
            for word, share in zip(self.vocabulary.words, shares, strict=True)
        ]

    @cached_property
    def _near_words(self) -> Translations:
        return links.near_words(self.links, self.vocabulary.words, self.english)


def readings(words: Sequence[str]) -> np.ndarray:
    return Encoder().readings(list(map(in_words, words)))
