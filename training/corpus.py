"""Rated reviews to learn from, and the ways to choose among them."""

import string
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np

from fervor.files.values import stars
from fervor.review import full_text
from training.titles import without_rating

_IGNORED_IN_COPIES = (string.whitespace + string.punctuation).encode()
# A title often gives the verdict away, and a model that always had one would not learn to read on.
_TITLES_KEPT = 0.3


@dataclass(frozen=True)
class Corpus:
    """`names` and `scales` have an entry for each source file, the rest for each review."""

    texts: list[str]  # as the model reads them, titles included
    title_lengths: np.ndarray  # characters before the review's own text; 0 if it has only a title
    ratings: np.ndarray  # from 1 to the source's scale
    stars: np.ndarray  # from 1 to 5
    sources: np.ndarray
    keys: np.ndarray  # equal for copies: the same text, whatever its title, case and punctuation
    names: tuple[str, ...]
    scales: tuple[int, ...]

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        ratings: Sequence[float] | np.ndarray,
        *,
        titles: Sequence[str | None] | None = None,
        scale: int = 5,
        name: str = "the reviews",
    ) -> "Corpus":
        titles = [title and without_rating(title) for title in titles or [""] * len(texts)]
        categories = np.ceil(ratings).clip(1, scale).astype(np.int16)
        folded = np.array([stars(rating, scale) for rating in range(1, scale + 1)], np.int8)
        joined = list(map(full_text, titles, texts))
        lengths = [
            len(whole) - len(text) if text else 0 for text, whole in zip(texts, joined, strict=True)
        ]
        return cls(
            texts=joined,
            title_lengths=np.array(lengths, np.int32),
            ratings=categories,
            stars=folded[categories - 1],
            sources=np.zeros(len(texts), np.int32),
            keys=np.array(list(map(_key, texts, joined)), np.uint64),
            names=(name,),
            scales=(scale,),
        )

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def ends(self) -> np.ndarray:
        """bool [reviews, 2]: very negative, very positive."""
        return np.column_stack([self.stars == 1, self.stars == 5])

    def with_some_titles(self, rng: np.random.Generator) -> list[str]:
        """The texts, most of them without their titles."""
        skipped = self.title_lengths * (rng.random(len(self)) >= _TITLES_KEPT)
        return [text[skip:] for text, skip in zip(self.texts, skipped.tolist(), strict=True)]

    def take(self, rows: np.ndarray) -> "Corpus":
        """`rows` are indices or a mask."""
        rows = np.arange(len(self))[rows]
        return replace(
            self,
            texts=[self.texts[row] for row in rows.tolist()],
            title_lengths=self.title_lengths[rows],
            ratings=self.ratings[rows],
            stars=self.stars[rows],
            sources=self.sources[rows],
            keys=self.keys[rows],
        )

    def distinct(self) -> "Corpus":
        """One copy of each review: the one with the median stars, where its copies disagree."""
        order = np.lexsort((self.stars, self.keys))
        _, first, copies = np.unique(self.keys[order], return_index=True, return_counts=True)
        return self.take(np.sort(order[first + copies // 2]))

    def sample(self, most: int, seed: int) -> "Corpus":
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self))[:most]))

    def held_out(self, share: float, seed: int) -> np.ndarray:
        """A mask of about `share` of each star's reviews. Copies stay on one side."""
        return self._places(seed) < share

    def split(self, share: float, seed: int) -> tuple["Corpus", "Corpus"]:
        """The reviews to train on, and the `share` that is held out."""
        held_out = self.held_out(share, seed)
        return self.take(~held_out), self.take(held_out)

    def folds(self, count: int, seed: int) -> np.ndarray:
        """Each review's fold, for cross-validation. Copies share a fold."""
        return (self._places(seed) * count).astype(int)

    def _places(self, seed: int) -> np.ndarray:
        """A random place between 0 and 1 for each text, evenly spread within each star."""
        _, first, text_of = np.unique(self.keys, return_index=True, return_inverse=True)
        rng, places = np.random.default_rng(seed), np.empty(len(first))
        for star in range(1, 6):
            texts = np.flatnonzero(self.stars[first] == star)
            places[texts] = (rng.permutation(len(texts)) + 0.5) / len(texts)
        return places[text_of]


def join(parts: Sequence[Corpus]) -> Corpus:
    first_sources = np.cumsum([0, *(len(part.names) for part in parts[:-1])], dtype=np.int32)
    sources = [part.sources + first for part, first in zip(parts, first_sources, strict=True)]
    return Corpus(
        texts=[text for part in parts for text in part.texts],
        title_lengths=np.concatenate([part.title_lengths for part in parts]),
        ratings=np.concatenate([part.ratings for part in parts]),
        stars=np.concatenate([part.stars for part in parts]),
        sources=np.concatenate(sources),
        keys=np.concatenate([part.keys for part in parts]),
        names=tuple(name for part in parts for name in part.names),
        scales=tuple(scale for part in parts for scale in part.scales),
    )


def _key(text: str, with_title: str) -> int:
    data = (text.strip() or with_title).casefold().encode(errors="ignore")
    return int.from_bytes(blake2b(data.translate(None, _IGNORED_IN_COPIES), digest_size=8).digest())
