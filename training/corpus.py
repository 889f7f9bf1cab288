"""Rated reviews to learn from: loading, removing copies, and splitting."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path

import numpy as np

from fervor.errors import FervorError
from fervor.files.layout import Layout, Tell
from fervor.files.reader import read_rated
from fervor.files.values import stars
from fervor.review import MAX_CHARACTERS, full_text
from training.progress import say

MIN_REVIEWS = 100
MIN_PER_CLASS = 10

_NUMBER = (
    r"(?:[1-5](?:[.,]\d)?|one|two|three|four|five|une?|deux|trois|quatre|cinq|eine?|zwei|drei"
    r"|vier|fünf|una|dos|tres|cuatro|cinco|due|tre|quattro|cinque)"
)
_STARS = r"(?:stars?|étoiles?|sterne?n?|estrellas?|stell[ae])"
# Shops write "Five Stars" where a review has no title, or "5.0 out of 5 stars" before one.
_RATING_IN_TITLE = re.compile(
    rf"^\W*(?:{_NUMBER}[\s-]*{_STARS}|\d\d?\s*/\s*(?:5|10)|[★☆⭐]+)\W*$"
    rf"|^\s*{_NUMBER}\s+(?:out of|von|sur|de|su)\s+5\s+{_STARS}\s*",
    re.IGNORECASE,
)
_IGNORED_IN_COPIES = (string.whitespace + string.punctuation).encode()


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
        titles = [
            title and _RATING_IN_TITLE.sub("", title) for title in titles or [""] * len(texts)
        ]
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


def load(paths: Iterable[str | Path], layout: Layout | None = None, tell: Tell = say) -> Corpus:
    """Every rated review of some files and folders, copies included."""
    parts = []
    for path in _files(paths):
        rated = read_rated(path, layout or Layout(), tell)
        parts.append(
            Corpus.of(
                rated.texts, rated.ratings, titles=rated.titles, scale=rated.scale, name=path.name
            )
        )
    return join(parts)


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


def for_training(corpus: Corpus) -> Corpus:
    """The distinct reviews that have a text to read. FervorError if they are not enough."""
    readable = [0 < len(text.strip()) <= MAX_CHARACTERS for text in corpus.texts]
    kept = corpus.take(np.array(readable, bool)).distinct()
    say(
        f"{len(kept):,} distinct reviews; left out {sum(readable) - len(kept):,} copies "
        f"and {readable.count(False):,} that are empty or too long."
    )
    require_enough(kept)
    return kept


def require_enough(corpus: Corpus) -> None:
    if len(corpus) < MIN_REVIEWS:
        raise FervorError(
            f"Too few examples: {len(corpus)} distinct rated reviews. Training needs at least "
            f"{MIN_REVIEWS}, with {MIN_PER_CLASS} very negative and {MIN_PER_CLASS} very positive."
        )
    ends = {"very negative (1 star of 5)": 1, "very positive (5 stars of 5)": 5}
    for end, star in ends.items():
        if (count := np.count_nonzero(corpus.stars == star)) < MIN_PER_CLASS:
            raise FervorError(
                f"Only {count} of the {len(corpus):,} reviews are {end}. Training needs at least "
                f"{MIN_PER_CLASS} of each class, very negative and very positive: add reviews "
                f"with that rating, or give --scale if the top rating is not {max(corpus.scales)}."
            )


def at_most(corpus: Corpus, most: int, seed: int) -> Corpus:
    """For a method whose memory would pass 8 GB on a million reviews."""
    if len(corpus) > most:
        say(f"Taking a random {most:,} of them. The default recipe, without --from, takes more.")
    return corpus.sample(most, seed)


def _files(paths: Iterable[str | Path]) -> Iterator[Path]:
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        inside = [
            file
            for file in sorted(path.iterdir())
            if file.is_file() and not file.name.lower().startswith((".", "readme"))
        ]
        if not inside:
            raise FervorError(f"The folder {path} has no files. Give files of rated reviews.")
        yield from inside


def _key(text: str, with_title: str) -> int:
    data = (text.strip() or with_title).casefold().encode(errors="ignore")
    return int.from_bytes(blake2b(data.translate(None, _IGNORED_IN_COPIES), digest_size=8).digest())
