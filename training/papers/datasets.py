"""The papers' test sets, from a folder that holds test/, train/ and lexicons/."""

from pathlib import Path

import numpy as np

from fervor.errors import FervorError
from fervor.files.layout import Layout, tell_nobody
from training.corpus import Corpus
from training.intake import load

BLITZER = ("books", "dvd", "electronics", "kitchen")
MOVIES = "imdb.jsonl.gz"
HOTEL_REVIEWS_A_STAR = 5000


def inside(data: Path, relative: str) -> Path:
    if not (path := data / relative).exists():
        raise FervorError(f"{path} is missing. docs/papers.md lists what --data must hold.")
    return path


def reviews(data: Path, relative: str) -> Corpus:
    """Without titles, which the papers do not mention."""
    return load([inside(data, relative)], Layout(title_column="none"), tell_nobody)


def blitzer(data: Path) -> dict[str, Corpus]:
    return {name: reviews(data, f"test/blitzer_{name}.jsonl.gz") for name in BLITZER}


def hotels(data: Path, seed: int) -> Corpus:
    """The 2019 paper's recipe: no copies, none under three words, 5,000 of each star but 3."""
    corpus = reviews(data, "train/tripadvisor_lara.jsonl.gz").distinct()
    corpus = corpus.take(np.array([len(text.split(maxsplit=2)) == 3 for text in corpus.texts]))
    rng = np.random.default_rng(seed)
    rows = [rng.permutation(np.flatnonzero(corpus.stars == star)) for star in (1, 2, 4, 5)]
    return corpus.take(np.concatenate([part[:HOTEL_REVIEWS_A_STAR] for part in rows]))
