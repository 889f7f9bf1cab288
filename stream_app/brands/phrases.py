"""What a spike's reviews say that earlier ones did not, and which of them are near-copies."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

WORD = re.compile(r"\w+(?:['’]\w+)?")
# Strangers write the same "great app, easy to use". They do not share a longer sentence.
FEWEST_WORDS = 7
PIECE, SIMILAR = 5, 0.5  # characters, and the Jaccard index of two texts' pieces

MOST, LONGEST = 5, 3  # phrases, and words in one
CLAUSE_END = re.compile(r"[,;:!?()\n]|\.(?!\d)")
# A phrase neither starts nor ends with one of these.
_FILLERS = """
    a about after again all also am an and any are as at be because been before being but by can
    could did do does even ever for from get got had has have he her here him his how i i'm i've
    if in into is it it's its just like me more much my now of on one or our really she since so
    some still than that the their them then there these they this those to too us very was we
    were what when which while who why will with would you your
"""
_NEGATIONS = "no not never can't cannot don't doesn't didn't won't"  # these may start one
FILLERS, NEGATIONS = set(_FILLERS.split()), set(_NEGATIONS.split())
PARTICLES = {"out", "up", "off", "down", "back"}  # and these may end one


def standing_out(texts: Sequence[str], earlier: Sequence[str], brand: str) -> list[tuple[str, int]]:
    """Phrases, each with the number of `texts` that have it."""
    name = set(words(brand))
    counts = Counter(phrase for text in texts for phrase in _phrases(text))
    usual = Counter(phrase for text in earlier for phrase in _phrases(text))

    def weight(phrase: tuple[str, ...]) -> float:
        excess = counts[phrase] / len(texts) - 2 * usual[phrase] / max(len(earlier), 1)
        return excess * sum(word not in FILLERS for word in phrase)

    candidates = sorted(p for p, count in counts.items() if count > 1 and weight(p) > 0)
    chosen: list[tuple[str, int]] = []
    told: set[str] = set()
    for phrase in sorted(candidates, key=weight, reverse=True):
        if told.isdisjoint(phrase) and not name.issuperset(phrase):
            chosen.append((" ".join(phrase), counts[phrase]))
            told |= set(phrase) - FILLERS
    return chosen[:MOST]


def _phrases(text: str) -> set[tuple[str, ...]]:
    return {
        tuple(clause[start : last + 1])
        for clause in map(words, CLAUSE_END.split(text[:2000]))
        for start, first in enumerate(clause)
        if first not in FILLERS and first not in PARTICLES
        for last in range(start, min(start + LONGEST, len(clause)))
        if clause[last] not in FILLERS and clause[last] not in NEGATIONS
    }


def words(text: str) -> list[str]:
    return WORD.findall(text[:2000].casefold().replace("’", "'"))


def near_copies(texts: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of texts, the earlier first, that have most of their pieces in common.

    They are a sign of review bombing, or of bought praise.
    """
    long = {n: " ".join(w) for n, w in enumerate(map(words, texts)) if len(w) >= FEWEST_WORDS}
    pieces = {n: {t[at : at + PIECE] for at in range(len(t) - PIECE + 1)} for n, t in long.items()}
    return [
        (one, other)
        for one, other in itertools.combinations(pieces, 2)
        if (shared := len(pieces[one] & pieces[other]))
        >= SIMILAR * (len(pieces[one]) + len(pieces[other]) - shared)
    ]
