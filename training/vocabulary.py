"""Choosing a model's words: the common ones, less names, with their likely misspellings."""

import html
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fervor.features import CAPITALISED, NUMBER, UNKNOWN, UPPERCASE, WORD, build_alphabet, scan
from fervor.vocabulary import Vocabulary
from training.spelling import misspellings

_TEXTS_AT_ONCE = 20_000
_LONGEST_WORD = 40  # bytes
_NAME_NATIVENESS = -5


@dataclass
class Usage:
    """How a corpus uses one token."""

    spelling: str
    is_word: bool
    count: int = 0
    # After another word, where a capital is the writer's choice and not the sentence's.
    inside: float = 0
    capitalised: float = 0
    uppercase: float = 0


def build_vocabulary(texts: Sequence[str], *, size: int = 30_000, min_count: int = 2) -> Vocabulary:
    usages = sorted(_survey(texts).values(), key=lambda usage: -usage.count)
    names = _names(usages)
    counts = {usage.spelling: usage.count for usage in usages}
    common = [u for u in usages if u.count >= min_count and u.spelling not in names]
    # An emoji can be a whole review, so the rare ones are kept too.
    common = common[:size] + [
        u for u in common[size:] if unicodedata.category(u.spelling[0]) == "So"
    ]
    slips = misspellings([usage.spelling for usage in common], counts, names)
    common = [usage for usage in common if usage.spelling not in slips]
    ids = {usage.spelling: id_ for id_, usage in enumerate(common, 1)}
    slips = {slip: word for slip, word in slips.items() if word in ids}
    known_names = [u.spelling for u in usages if u.spelling in names][: size // 2]
    total = sum(counts.values())
    nativeness = [_nativeness(u.spelling, u.count / total) if u.is_word else 0 for u in common]
    nativeness += [_slip_nativeness(slip) for slip in slips] + [_NAME_NATIVENESS] * len(known_names)
    corrections = [ids[word] for word in slips.values()] + [UNKNOWN] * len(known_names)
    return Vocabulary(
        alphabet=build_alphabet(),
        spellings=np.frombuffer("\n".join([*ids, *slips, *known_names]).encode(), np.uint8),
        corrections=np.array(corrections, np.int32),
        nativeness=np.array(nativeness, np.int8),
    )


def _survey(texts: Sequence[str]) -> dict[int, Usage]:
    usages: dict[int, Usage] = {}
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        # The full stop keeps one text's first word from following another's last.
        batch = " . ".join(texts[start : start + _TEXTS_AT_ONCE])
        for key, spelling, is_word, counts in _distinct(batch.encode(errors="ignore")):
            usage = usages.setdefault(key, Usage(spelling, is_word))
            if (len(spelling), not spelling.isascii()) < (len(usage.spelling), True):
                usage.spelling = spelling
            usage.count += counts[0]
            # Damped, so that one brand's reviews do not turn "healthy" into a name.
            damping = max(counts[1], 1) ** -0.6
            usage.inside += counts[1] * damping
            usage.capitalised += counts[2] * damping
            usage.uppercase += counts[3] * damping
    return usages


def _distinct(data: bytes) -> Iterator[tuple[int, str, bool, list[int]]]:
    """Each distinct token, in its shortest spelling ("good", not "goood"), with its counts."""
    _, keys, shapes, starts, ends = scan(data)
    count = len(keys)
    distinct, group = np.unique(keys, return_inverse=True)
    shortest = np.full(len(distinct), np.iinfo(np.int64).max)
    np.minimum.at(shortest, group, (ends - starts).astype(np.int64) * count + np.arange(count))
    inside = np.roll(shapes, 1) & (WORD | CAPITALISED) == WORD
    cases = [inside, inside & (shapes & CAPITALISED > 0), inside & (shapes & UPPERCASE > 0)]
    counts = np.transpose([np.bincount(group, case) for case in [None, *cases]]).astype(int)
    for key, at, row in zip(
        distinct.tolist(), shortest % max(count, 1), counts.tolist(), strict=True
    ):
        if ends[at] - starts[at] <= _LONGEST_WORD:
            spelling = data[starts[at] : ends[at]].decode()
            yield key, _tidy(spelling), shapes[at] & (WORD | NUMBER) == WORD, row


def _tidy(spelling: str) -> str:
    """Lower case with a plain apostrophe, unless that would make it another token."""
    tidy = html.unescape(spelling).lower().replace("’", "'")
    return (
        tidy
        if (spelling.isalpha() and spelling.isascii()) or _keys(tidy) == _keys(spelling)
        else spelling
    )


def _keys(text: str) -> list[int]:
    return scan(text.encode()).keys.tolist()


def _names(usages: list[Usage]) -> set[str]:
    """Brands, people, places and peoples: the words that writers capitalise mid-sentence."""
    shares = [u.capitalised / max(u.inside, 1) for u in usages]
    if np.dot(shares, [u.count for u in usages]) > 0.16 * sum(u.count for u in usages):
        return set()  # a language such as German, which capitalises every noun
    everyday = {usage.spelling for usage in usages[:50] if len(usage.spelling) == 1}  # "I", "I'm"
    return {
        usage.spelling
        for usage in usages
        if usage.spelling.partition("'")[0] not in everyday
        # Capitals throughout are more often a shout than a name, so they count for less.
        and usage.capitalised - 0.45 * usage.uppercase > 0.4 * usage.inside + 0.4
    }


def _nativeness(spelling: str, frequency: float) -> int:
    """The log-odds, in tenths, that this word was meant and not one of another language.

    Any language hits on a given short string by chance, and on a long one hardly ever. That
    needs no foreign text to learn from, so it holds for languages never seen.
    """
    by_chance = 0.3 * 7.0 ** -min(len(spelling.encode()), 7)
    return round(10 * np.clip(np.log(frequency / by_chance), -1.5, 2.5))


def _slip_nativeness(slip: str) -> int:
    return 5 if len(slip) > 5 else -10
