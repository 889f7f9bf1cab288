"""What each character is to the scanner, and the plain character that it folds to."""

import functools
import unicodedata

import numpy as np

# An entry of the table is the folded code point, the kind above it, and a bit for upper case.
SPACE, SILENT, LETTER, DIGIT, APOSTROPHE, PUNCTUATION, SYMBOL, SYLLABLE = range(8)
KIND_SHIFT = 24
FOLDED = (1 << 21) - 1
CAPITAL = 1 << 23
SIZE = 0x20000  # the two planes that hold living scripts and emoji

_LOOK_ALIKES = {
    **dict.fromkeys("‘’‚‛ʼ′`´", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("…。", "."),
    "\u200b": " ",
}
# Accents, voicing marks, variation selectors, skin tones, and the mark of an undecodable byte.
_SILENT = frozenset(
    map(
        chr,
        [*range(0x300, 0x370), 0x3099, 0x309A, *range(0xFE00, 0xFE10), *range(0x1F3FB, 0x1F400)],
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
    return ord(folded) | _kind(folded) << KIND_SHIFT | (CAPITAL if plain.isupper() else 0)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in _SILENT or category in ("Cf", "Cs"):
        return SILENT
    if category[0] == "Z" or category == "Cc":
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
