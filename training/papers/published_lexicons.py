"""The lexicons that the 2018 paper compares: its own, SO-CAL and SentiWords."""

import math
from pathlib import Path

from training.lexicon import Lexicons
from training.lexicon_files import read_lexicon
from training.papers.datasets import inside
from training.tagging import ADJECTIVE, ADVERB, Term

Ranks = dict[Term, int]  # from -5 to 5


def almatarneh(data: Path, borderline: int) -> Lexicons:
    names = (f"lexicons/almatarneh/VERY-{end} B={borderline}.csv" for end in ("NEG", "POS"))
    return Lexicons(*(read_lexicon(inside(data, name)) for name in names))


def so_cal(data: Path) -> Ranks:
    return {
        Term(word, tag): round(score)
        for part, tag in (("adj", ADJECTIVE), ("adv", ADVERB))
        for word, score in _scores(inside(data, f"lexicons/socal/{part}_dictionary1.11.txt"))
    }


def sentiwords(data: Path) -> Ranks:
    """Scores from -1 to 1, times five. Rounding away from zero gives the paper's class sizes."""
    ranks = {}
    for entry, score in _scores(inside(data, "lexicons/sentiwords/SentiWords_1.1.txt")):
        word, _, tag = entry.rpartition("#")
        if tag.upper() in (ADJECTIVE, ADVERB):
            ranks[Term(word, tag.upper())] = int(math.copysign(math.ceil(abs(5 * score)), score))
    return ranks


def partition(ranks: Ranks, number: int) -> Lexicons:
    """NP and PP `number`: 1 calls ranks 4 and 5 extreme, and each next one adds a rank."""
    least = 5 - number
    polar = {term: rank for term, rank in ranks.items() if rank}
    return Lexicons(
        {term: -1.0 if rank <= -least else 1.0 for term, rank in polar.items()},
        {term: 1.0 if rank >= least else -1.0 for term, rank in polar.items()},
    )


def _scores(path: Path) -> list[tuple[str, float]]:
    lines = path.read_text(encoding="latin-1").splitlines()
    pairs = (line.split("\t") for line in lines if "\t" in line and not line.startswith("#"))
    return [(word.strip(), float(score)) for word, score in pairs]
