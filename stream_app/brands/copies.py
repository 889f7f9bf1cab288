"""Which reviews nearly copy another: a sign of review bombing, or of bought praise."""

import itertools
import re
from collections.abc import Sequence

from stream_app.brands.words import plain, tidy

# Strangers write the same "great app, easy to use". They do not share a longer sentence.
FEWEST_WORDS = 7
PIECE, SIMILAR = 5, 0.5  # characters, and the Jaccard index of two texts' pieces


def near_copies(texts: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of texts, the earlier first, that have most of their pieces in common."""
    words = (re.findall(r"\w+", plain(tidy(text)).replace("'", "")) for text in texts)
    long = {n: " ".join(w) for n, w in enumerate(words) if len(w) >= FEWEST_WORDS}
    pieces = {n: {t[at : at + PIECE] for at in range(len(t) - PIECE + 1)} for n, t in long.items()}
    return [
        (one, other)
        for one, other in itertools.combinations(pieces, 2)
        if (shared := len(pieces[one] & pieces[other]))
        >= SIMILAR * (len(pieces[one]) + len(pieces[other]) - shared)
    ]
