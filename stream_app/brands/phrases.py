"""What a spike's reviews talk about, that the brand's earlier reviews did not."""

import re
from collections import Counter
from collections.abc import Sequence

from stream_app.brands.copies import words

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
