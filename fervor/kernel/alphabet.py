"""What each character is to the scanner, and the plain character that it folds to."""

import functools
import unicodedata

import numpy as np

# An entry of the table has, from its lowest bit: the folded code point, the accent that folding
# took off, three flags, and the kind. The alphabets of format 1 have no accents and only CAPITAL.
SPACE, SILENT, LETTER, DIGIT, APOSTROPHE, PUNCTUATION, SYMBOL, SYLLABLE = range(8)
FOLDED = (1 << 18) - 1
ACCENT = 7 << 18
ELIDES = 1 << 21  # an apostrophe before it ends a word, as in "l'hôtel" and never in "don't"
LEADS = 1 << 22  # it may be the first of several characters that stand for one
CAPITAL = 1 << 23
KIND_SHIFT = 24
UNTICKED = ord("☐")  # the entry of an empty tick box, which is a kind of SPACE
SIZE = 0x20000  # the two planes that hold living scripts and emoji

_LOOK_ALIKES = {
    **dict.fromkeys("‘’‚‛ʼ′`´", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("…。", "."),
    "\u200b": " ",
    "🔲": "☐",
}
_ACCENTS = range(0x300, 0x370)
_TOLD_APART = "\u0300\u0301\u0302\u0303\u0308\u0327"  # à á â ã ä ç; all other accents are alike
_ELIDING = "aeiouyhœ"
_LEADING = "ÂÃÄÅâïð["
# Accents, voicing marks, variation selectors, skin tones, and the mark of an undecodable byte.
_SILENT = frozenset(
    map(
        chr,
        [*_ACCENTS, 0x3099, 0x309A, *range(0xFE00, 0xFE10), *range(0x1F3FB, 0x1F400)],
    )
) | {"\ufffd"}
_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR")


@functools.cache
def build_alphabet() -> np.ndarray:
    """The table for this Python's Unicode. A bundle keeps its own, so scores never shift."""
    return np.array([_entry(chr(code)) for code in range(SIZE)], np.uint32)


def _entry(character: str) -> int:
    plain = _LOOK_ALIKES.get(character) or "".join(
        part for part in unicodedata.normalize("NFKD", character) if part not in _SILENT
    )
    if len(plain) != 1:
        plain = character
    folded = plain.lower()[0]
    flags = CAPITAL * plain.isupper() | ELIDES * (folded in _ELIDING)
    flags |= LEADS * (character in _LEADING)
    return ord(folded) | _accent(character) | flags | _kind(folded) << KIND_SHIFT


def _accent(character: str) -> int:
    for part in unicodedata.normalize("NFD", character):
        if ord(part) in _ACCENTS:
            return (_TOLD_APART.find(part) + 2) * (FOLDED + 1)
    return 0


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in _SILENT or category in ("Cf", "Cs"):
        return SILENT
    if category[0] == "Z" or category == "Cc" or ord(character) == UNTICKED:
        return SPACE
    if character == "'":
        return APOSTROPHE
    if category == "Nd":
        return DIGIT
    if category[0] in "LM":
        # Scripts written without spaces are read a character at a time.
        wide = unicodedata.east_asian_width(character) == "W"
        unspaced = unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
        return SYLLABLE if wide or unspaced else LETTER
    return PUNCTUATION if category[0] == "P" or character.isascii() else SYMBOL
