"""A phrase book and a glossary, and English put into another language by them, crudely."""

import fnmatch
import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from sklearn.feature_extraction.text import strip_accents_unicode

_ENDINGS = {"de": ",,,e,er,es,en", "es": "o,o,a,a,os,as", "fr": ",,e,s,es", "it": "o,o,a,a,i,e"}
_TOKEN = re.compile(r"\w+(?:'\w+)?|[^\w\s]+")
_LONGEST = 4  # words in a phrase
_FROM_BOOK = 0.9  # the rest are near words, which brings in more of the language's own

Translations = Mapping[str, Sequence[str]]


def phrase_book(language: str) -> Translations:
    """What each English phrase may become."""
    endings = _ENDINGS[language].split(",")
    book: dict[str, list[str]] = {}
    for english, own in _entries("phrase_book.txt", language):
        choices = own.replace("_", "").split(",")
        choices = [choice.replace("*", ending) for choice in choices for ending in endings]
        book |= dict.fromkeys(english.split(","), choices)
    return book


def glossary(language: str, words: Sequence[str]) -> Translations:
    """For some English words, those of `words` that mean the same, in any inflection."""
    plain = list(map(strip_accents_unicode, words))
    meanings: dict[str, str] = {}
    entries = _entries("glossary.txt", language)
    stems = [(stem, english) for english, own in entries for stem in own.split()]
    for stem, english in sorted(stems, key=lambda entry: len(entry[0].strip("*"))):
        meanings |= dict.fromkeys(fnmatch.filter(plain, stem), english)
    found = defaultdict(list)
    for word, spelling in zip(words, plain, strict=True):
        for english in meanings.get(spelling, "").split():
            found[english].append(word)
    return found


def _entries(name: str, language: str) -> list[tuple[str, str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    rows = [line.split("|") for line in lines if line and not line.startswith("#")]
    return [(row[0], row[1 + list(_ENDINGS).index(language)]) for row in rows]


def paraphrase(
    texts: Sequence[str], book: Translations, near: Translations, seed: int
) -> list[str]:
    """The longest phrase in the book goes first. A word that neither table has is kept."""
    rng = random.Random(seed)

    def translated(text: str) -> str:
        words, done, at = _TOKEN.findall(text.lower().replace("’", "'")), [], 0
        while at < len(words):
            for end in range(min(at + _LONGEST, len(words)), at, -1):
                if choices := book.get(phrase := " ".join(words[at:end])):
                    break
            if not choices or rng.random() > _FROM_BOOK:
                choices = near.get(phrase) or choices or [phrase]
            done.append(rng.choice(choices))
            at = end
        return " ".join(done)

    return list(map(translated, texts))
