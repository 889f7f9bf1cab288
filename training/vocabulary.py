"""Choosing a model's words: the common ones, less names, with their likely misspellings."""

import html
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fervor.features import CAPITALISED, NUMBER, UNKNOWN, UPPERCASE, WORD, build_alphabet, scan
from fervor.vocabulary import Vocabulary
from training.spelling import misspellings

_TEXTS_AT_ONCE = 20_000
_LONGEST_WORD = 40  # bytes
_NAME_NATIVENESS = -5
# A spelling with other accents than the usual one is a word of its own if writers who do type
# accents use it this often.
_OWN_WORD_SHARE, _OWN_WORD_COUNT = 0.15, 5


@dataclass
class Usage:
    """How a corpus uses one token."""

    spelling: str
    is_word: bool
    plain_key: int  # shared by spellings that differ only in their accents
    count: int = 0
    careful: int = 0  # in texts that have accents
    # After another word, where a capital is the writer's choice and not the sentence's.
    inside: float = 0
    capitalised: float = 0
    uppercase: float = 0


def build_vocabulary(
    texts: Sequence[str], *, size: int = 30_000, min_count: int = 2, keep: Iterable[str] = ()
) -> Vocabulary:
    """Each word of the texts in `keep` is a word, however rare and however capitalised."""
    found, wanted = survey(texts), survey(list(keep))
    for key, usage in wanted.items():
        found.setdefault(key, usage)
    kept = {found[key].spelling for key in wanted}
    usages = _joined_by_accent(found.values())
    names = _names(usages) - kept
    counts = {usage.spelling: usage.count for usage in usages}
    frequent = [u.spelling for u in usages if u.count >= min_count and u.spelling not in names]
    # An emoji can be a whole review, so the rare ones are kept too.
    chosen = {*frequent[:size], *(s for s in frequent if unicodedata.category(s[0]) == "So"), *kept}
    common = [usage for usage in usages if usage.spelling in chosen]
    slips = misspellings([usage.spelling for usage in common], counts, names | kept)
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


def survey(texts: Sequence[str]) -> dict[int, Usage]:
    """Each distinct token of the texts, by the key of its exact spelling."""
    usages: dict[int, Usage] = {}
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        for key, found in _distinct(texts[start : start + _TEXTS_AT_ONCE]):
            usage = usages.setdefault(key, Usage(found.spelling, found.is_word, found.plain_key))
            usage.spelling = min(usage.spelling, found.spelling, key=len)
            usage.count += found.count
            usage.careful += found.careful
            # Damped, so that one brand's reviews do not turn "healthy" into a name.
            damping = max(found.inside, 1) ** -0.6
            usage.inside += found.inside * damping
            usage.capitalised += found.capitalised * damping
            usage.uppercase += found.uppercase * damping
    return usages


def _distinct(texts: Sequence[str]) -> Iterator[tuple[int, Usage]]:
    """Each distinct token, in its shortest spelling ("good", not "goood"), with its counts."""
    # The full stop keeps one text's first word from following another's last.
    encoded = [f"{text}\n. ".encode(errors="ignore") for text in texts]
    data = b"".join(encoded)
    _, keys, accents, shapes, starts, ends = scan(data)
    distinct, group = np.unique(keys ^ accents, return_inverse=True)
    shortest, count = np.full(len(distinct), np.iinfo(np.int64).max), len(keys)
    np.minimum.at(shortest, group, (ends - starts).astype(np.int64) * count + np.arange(count))
    text_of = np.searchsorted(np.cumsum(list(map(len, encoded))), starts, side="right")
    careful = np.bincount(text_of, accents > 0)[text_of] > 0
    inside = np.roll(shapes, 1) & (WORD | CAPITALISED) == WORD
    cases = [
        careful,
        inside,
        inside & (shapes & CAPITALISED > 0),
        inside & (shapes & UPPERCASE > 0),
    ]
    counts = np.transpose([np.bincount(group, case) for case in [None, *cases]]).astype(int)
    for key, at, row in zip(distinct.tolist(), shortest % count, counts.tolist(), strict=True):
        if ends[at] - starts[at] <= _LONGEST_WORD:
            spelling = _tidy(data[starts[at] : ends[at]].decode())
            yield key, Usage(spelling, shapes[at] & (WORD | NUMBER) == WORD, int(keys[at]), *row)


def _joined_by_accent(usages: Iterable[Usage]) -> list[Usage]:
    """Commonest first, with "tres" counted as "très", but "schon" apart from "schön"."""
    usual: dict[int, Usage] = {}
    joined = []
    for usage in sorted(usages, key=lambda usage: (-usage.careful, -usage.count)):
        word = usual.setdefault(usage.plain_key, usage)
        if word is usage or _is_own_word(usage, word):
            joined.append(usage)
        else:
            word.count += usage.count
    return sorted(joined, key=lambda usage: -usage.count)


def _is_own_word(variant: Usage, usual: Usage) -> bool:
    if ("ñ" in variant.spelling) != ("ñ" in usual.spelling):  # a letter, and no accent
        return True
    # People drop accents, and seldom add one: "él" is rare beside "el", and still meant.
    added = usual.spelling.isascii()
    return variant.careful >= max(_OWN_WORD_COUNT, 0 if added else _OWN_WORD_SHARE * usual.careful)


def _tidy(spelling: str) -> str:
    """Lower case with a plain apostrophe, unless that would make it another token."""
    tidy = html.unescape(spelling).lower().replace("’", "'")
    return (
        tidy
        if (spelling.isalpha() and spelling.isascii()) or _keys(tidy) == _keys(spelling)
        else spelling
    )


def _keys(text: str) -> list[int]:
    tokens = scan(text.encode())
    return (tokens.keys ^ tokens.accents).tolist()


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
