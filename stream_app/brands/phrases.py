"""What a spike's reviews say that earlier ones did not. It gives no phrase rather than noise."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from stream_app.brands.words import SPECIFIC, Kind, Word, tidy, words_of

MOST, LONGEST = 5, 4  # phrases, and words in one
BREAK = re.compile(r"[^\w '-]| -|- ")  # between two words, it ends a phrase
# Long reviews share some phrases by chance, and many single words. So two reviews are enough only
# for a negated phrase or within FEW_WORDS, and a word alone must be one in so many.
FEW_WORDS, ONE_IN = 400, 150
LEAST_SHARE = 0.07  # of the reviews
RISE, RISE_ALONE = 2, 4  # times as common as before

Phrase = tuple[str, ...]  # the stems of its words, but for fillers
Span = tuple[int, int]
FILLERS, OPENERS, CLOSERS = Kind.FILLERS, Kind.OPENERS, Kind.CLOSERS  # slow to look up there


class Texts:
    """The phrases of some tidy texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.counts: Counter[Phrase] = Counter()  # of texts
        self._spans: list[tuple[str, dict[Phrase, Span]]] = []
        self.kinds: dict[str, Kind] = {}
        self.words = 0
        for text in texts:
            words = words_of(text)
            self.words += len(words)
            self.kinds |= {word.stem: word.kind for word in words if word.kind is not FILLERS}
            own = dict(_candidates(text, words))
            self.counts.update(own.keys())
            self._spans.append((text, own))

    def spelling(self, phrase: Phrase) -> str:
        """The commonest."""
        found = Counter(text[slice(*own[phrase])] for text, own in self._spans if phrase in own)
        return found.most_common(1)[0][0]

    def rate(self, phrase: Phrase) -> float:
        """By word and not by review, as complaints are longer than praise."""
        return self.counts[phrase] / max(self.words, 1)


def standing_out(texts: Sequence[str], earlier: Sequence[str], brand: str) -> list[tuple[str, int]]:
    """Phrases, each with the number of `texts` that have it."""
    name = _name_pattern(tidy(brand))
    now, before = (Texts(name.sub(",", tidy(text)) for text in each) for each in (texts, earlier))
    least = max(2, LEAST_SHARE * len(texts))
    weights = {p: _weight(p, now, before) for p, count in now.counts.items() if count >= least}
    chosen: list[Phrase] = []
    for phrase in sorted(weights, key=lambda phrase: (-weights[phrase], phrase)):
        told = {stem for other in chosen for stem in other if OPENERS not in now.kinds[stem]}
        if weights[phrase] > 0 and told.isdisjoint(phrase):
            chosen.append(phrase)
    return [(now.spelling(p), now.counts[p]) for p in chosen[:MOST]]


def _name_pattern(brand: str) -> re.Pattern[str]:
    """Any specific word of the brand, also if it is written in parts: "healthy paws"."""
    own = (brand[word.start : word.end] for word in words_of(brand) if word.kind == SPECIFIC)
    spaced = "|".join("[ '-]?".join(word) for word in own) or ","
    return re.compile(rf"\b({spaced})('?s)?\b")


def _weight(phrase: Phrase, now: Texts, before: Texts) -> float:
    """Above 0 if it stands out."""

    def excess(phrase: Phrase, rise: float) -> float:
        return now.rate(phrase) - rise * before.rate(phrase)

    if len(phrase) == 1:
        return excess(phrase, RISE_ALONE) * (now.counts[phrase] >= max(4, now.words / ONE_IN))
    if OPENERS not in now.kinds[phrase[0]]:
        by_chance = now.counts[phrase] < 3 and now.words > FEW_WORDS
        if by_chance or all(excess((stem,), RISE) <= 0 for stem in phrase):  # or the trade's words
            return 0
    return excess(phrase, RISE) * (len(phrase) + 0.5)


def _candidates(text: str, words: list[Word]) -> Iterator[tuple[Phrase, Span]]:
    """Stretches of a clause that start and end well, and have a specific word."""
    for clause in _clauses(text, words):
        for at, first in enumerate(clause):
            if first.kind is FILLERS or first.kind is CLOSERS:
                continue
            phrase: Phrase = ()
            specific = False
            for last in clause[at : at + LONGEST]:
                if last.kind is not FILLERS:
                    phrase += (last.stem,)
                    specific |= last.kind is SPECIFIC
                    if specific and last.kind is not OPENERS:
                        yield phrase, (first.start, last.end)


def _clauses(text: str, words: list[Word]) -> Iterator[list[Word]]:
    breaks = [match.start() for match in BREAK.finditer(text)]
    return (list(part) for _, part in groupby(words, lambda word: bisect(breaks, word.start)))
