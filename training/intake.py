"""From a user's files to a corpus that is fit to train on."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from fervor.errors import FervorError
from fervor.files.folders import find_files
from fervor.files.layout import Layout, Tell
from fervor.files.reader import read_rated
from fervor.review import MAX_CHARACTERS
from training.checks import check_ratings
from training.corpus import Corpus, join
from training.progress import say

MIN_REVIEWS = 100
MIN_PER_CLASS = 10


def load(paths: Iterable[str | Path], layout: Layout | None = None, tell: Tell = say) -> Corpus:
    """Every rated review of some files and folders, copies included."""
    parts = []
    for path in find_files(paths, tell):
        rated = read_rated(path, layout or Layout(), tell)
        parts.append(
            Corpus.of(
                rated.texts, rated.ratings, titles=rated.titles, scale=rated.scale, name=path.name
            )
        )
    return join(parts)


def for_training(corpus: Corpus) -> Corpus:
    """The distinct reviews that have a text to read. FervorError if they are not fit."""
    readable = [0 < len(text.strip()) <= MAX_CHARACTERS for text in corpus.texts]
    kept = corpus.take(np.array(readable, bool)).distinct()
    say(
        f"{len(kept):,} distinct reviews; left out {sum(readable) - len(kept):,} copies "
        f"and {readable.count(False):,} that are empty or too long."
    )
    require_enough(kept)
    check_ratings(kept)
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
