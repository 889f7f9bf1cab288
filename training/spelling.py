"""The slips that people make in common words, listed ahead so that serving only looks them up."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set

_WORDS_CORRECTED = 5000
_LEAST_COUNT = 20
_SOUND_ALIKE = ("aeiouy", "csz", "ck")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "œ": "oe"})
_TRIPLED = re.compile(r"(.)\1\1")
# A spelling that the corpus uses more than this, or nearly as much as the word, is its own word.
_OWN_WORD_COUNT = 60
_OWN_WORD_SHARE = 0.02


def misspellings(
    words: Sequence[str], counts: Mapping[str, int], reserved: Set[str]
) -> dict[str, str]:
    """Each slip and the word that it stands for. `words` come commonest first, and those win.

    A spelling that is `reserved` is never a slip.
    """
    slips = {
        spelled_out: word
        for word in words
        if (spelled_out := word.translate(_SPELLED_OUT)) not in reserved
        and counts.get(spelled_out, 0) < counts[word]
    }
    for word in words[:_WORDS_CORRECTED]:
        if word.isalpha() and len(word) > 1 and counts[word] >= _LEAST_COUNT and word not in slips:
            rare = min(_OWN_WORD_COUNT, _OWN_WORD_SHARE * counts[word])
            for slip in _slips(word):
                if (
                    counts.get(slip, 0) <= rare
                    and slip not in reserved
                    and not _TRIPLED.search(slip)
                ):
                    slips.setdefault(slip, word)
    return slips


def _slips(word: str) -> Iterator[str]:
    for at, letter in enumerate(word):
        before, after = word[:at], word[at + 1 :]
        # The scanner reads "baaaad" as "baad", and "baaaddd" as "baadd".
        yield before + letter * 2 + after
        if letter in _SOUND_ALIKE[0] and after:
            yield before + letter * 2 + after + after[-1]
        if at == 0 or len(word) < 5:  # too likely to be another word, or a name
            continue
        yield before + after
        yield before + after[:1] + letter + after[1:]
        for alike in _SOUND_ALIKE:
            if letter in alike:
                yield from (before + other + after for other in alike)
