"""A text's words, and how much each can say, in whichever language of `words.toml` it is."""

import enum
import functools
import re
import tomllib
import unicodedata
from importlib.resources import files

import msgspec

LONGEST_TEXT = 2000  # characters that are read
ELIDED = r"(?:[cdjlmnst]|qu|jusqu|un|[ad]all|[dn]ell|sull|all)'(?=\w)"
WORD = re.compile(rf"{ELIDED}|\w+(?:'\w+)?")
ACCENT = re.compile("[\u0300-\u036f]")
ENDING = re.compile(r"(?<=\w{3})(ing|e[dmnrs]|[aeios])+$")


class Kind(enum.Flag):
    """A word of none of these kinds is specific."""

    FILLERS, OPENERS, CLOSERS, VAGUE = 1, 2, 4, 8


SPECIFIC = Kind(0)


class Word(msgspec.Struct, gc=False):
    stem: str
    kind: Kind
    start: int
    end: int


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text[:LONGEST_TEXT]).lower().replace("’", "'")


def plain(text: str) -> str:
    """As it would be typed in a hurry, with no accents."""
    return ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))


def words_of(text: str) -> list[Word]:
    """`text` is tidy. Its language is the one whose list has most of its words."""
    found = [(*_forms(match[0]), match.span()) for match in WORD.finditer(text)]
    known = max(_languages(), key=lambda kinds: sum(w in kinds or s in kinds for w, s, _ in found))
    return [
        Word(stem, known.get(word) or _by_stem(word, stem, known), *span)
        for word, stem, span in found
    ]


def _by_stem(word: str, stem: str, known: dict[str, Kind]) -> Kind:
    if len(word) == 1 and not word.isdigit():
        return Kind.FILLERS
    return Kind.VAGUE if word.isdigit() or len(word) < 3 else known.get(stem, SPECIFIC)


@functools.lru_cache(8192)
def _forms(word: str) -> tuple[str, str]:
    """The word with no accents, and its stem, which ends in a hyphen to differ from any word."""
    word = plain(word)
    return word, ENDING.sub("", word) + "-"


@functools.cache
def _languages() -> list[dict[str, Kind]]:
    """For each, the kinds of its words. A vague word is listed by its stem."""
    languages = []
    for lists in tomllib.loads((files(__package__) / "words.toml").read_text("utf-8")).values():
        kinds: dict[str, Kind] = {}
        for name, words in lists.items():
            kind = Kind[name.upper()]
            for word, stem in map(_forms, words.split()):
                key = stem if kind is Kind.VAGUE else word
                kinds[key] = kinds.get(key, SPECIFIC) | kind
        languages.append(kinds)
    return languages
