"""Which words are adjectives and adverbs, and their lemmas: asked of spaCy once, kept as a table.

Tagging a whole corpus would take hours. So spaCy reads a few short passages around each word of
the vocabulary, and the word keeps its commonest reading.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fervor.errors import FervorError
from fervor.vocabulary import Tokens
from training.progress import say, track

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

DEFAULT_PIPELINE = "en_core_web_sm"
_WITH_PIPELINES = "en de es fr it pt nl ca da sv nb pl ro ru"
_LEAST_STOP_WORDS = 33
ADJECTIVE, ADVERB, UNTAGGED = "A", "R", "X"
MAX_PASSAGES = 60_000
READINGS = 3  # of each word, as far as MAX_PASSAGES allows; common words get many more
CONTEXT = 4  # words on each side: as far as the small pipelines' tagger looks


class Term(NamedTuple):
    """An entry of a lexicon."""

    lemma: str
    tag: str


def tag_words(
    words: Sequence[str], tokens: Tokens, *, pipeline: str | None = None, seed: int = 0
) -> list[Term | None]:
    """For each word of the vocabulary its term, or None if it is no adjective or adverb.

    Without a pipeline for the texts' language, every word is a term of its own, tagged X.
    """
    frequency = np.bincount(tokens.ids, minlength=len(words))
    frequency[[not is_word(word) for word in words]] = 0
    commonest_first = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]

    nlp = _pipeline_for([words[word] for word in commonest_first[:100]], pipeline)
    if nlp is None:
        return [
            Term(word, UNTAGGED) if n else None for word, n in zip(words, frequency, strict=True)
        ]

    passages = list(islice(_passages(tokens.ids, commonest_first, seed), MAX_PASSAGES))
    texts = (" ".join(words[word] or "Acme" for word in ids) for ids in passages)
    docs = track(nlp.pipe(texts, batch_size=256), "Tagging with spaCy", len(passages))
    readings: dict[int, Counter[Term | None]] = defaultdict(Counter)
    for doc, ids in zip(docs, passages, strict=True):
        for word, term in zip(ids.tolist(), _terms(doc), strict=False):
            readings[word][term] += 1
    return [
        readings[word].most_common(1)[0][0] if n and word in readings else None
        for word, n in enumerate(frequency)
    ]


def tag_texts(nlp: "Language", texts: Sequence[str]) -> tuple[list[Term | None], Tokens]:
    """The slow way, each word in its own context. The ids are places in the list of terms."""
    places: dict[Term | None, int] = {}
    docs = track(nlp.pipe(texts, batch_size=64), "Tagging every word with spaCy", len(texts))
    rows = [[places.setdefault(_term(token), len(places)) for token in doc] for doc in docs]
    ids = np.fromiter(chain.from_iterable(rows), np.int32)
    return list(places), Tokens(ids, np.zeros_like(ids), np.cumsum([0, *map(len, rows)]))


def is_word(spelling: str) -> bool:
    """As against punctuation, numbers, emoji and the unknown word."""
    return spelling[:1].isalpha()


def load_pipeline(name: str | None) -> "Language":
    import spacy  # takes seconds, which only the callers that tag should pay

    name = _named(name) or DEFAULT_PIPELINE
    try:
        return spacy.load(name, exclude=["parser", "ner"])
    except OSError:
        raise FervorError(
            f"The spaCy pipeline {name} is not installed. Run `python -m spacy download {name}`, "
            "or give --spacy-pipeline the name or path of one that is."
        ) from None


def _named(pipeline: str | None) -> str | None:
    return pipeline or os.environ.get("FERVOR_SPACY_PIPELINE")


def _pipeline_for(commonest: list[str], pipeline: str | None) -> "Language | None":
    """The one that was asked for if it fits the words, or else their language's, if installed."""
    untagged = "The lexicons take every word, tagged X, and not only adjectives and adverbs."
    if _named(pipeline):
        nlp = load_pipeline(pipeline)
        if _fits(str(nlp.lang), commonest):
            return nlp
        say(f"The reviews are not in the language of the spaCy pipeline ({nlp.lang}).")
    language = next((code for code in _WITH_PIPELINES.split() if _fits(code, commonest)), None)
    if language is None:
        say(f"Give --spacy-pipeline one for the reviews' language, if there is one. {untagged}")
        return None
    try:
        return load_pipeline(DEFAULT_PIPELINE if language == "en" else f"{language}_core_news_sm")
    except FervorError as error:
        say(f"{error} {untagged}")
        return None


def _fits(language: str, commonest: list[str]) -> bool:
    """About half of a language's 100 commonest words are its stop words, and few of another's."""
    from spacy.util import get_lang_class

    stop_words = get_lang_class(language).Defaults.stop_words
    return len(commonest) < 100 or len(stop_words.intersection(commonest)) >= _LEAST_STOP_WORDS


def _passages(ids: np.ndarray, wanted: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Runs of ids that hold each wanted word once, then twice, and so on."""
    rng = np.random.default_rng(seed)
    places = np.zeros(ids.max(initial=0) + 1, np.int32)
    places[ids] = np.arange(len(ids), dtype=np.int32)
    read = np.zeros_like(places)
    for reading in range(READINGS):
        drawn = rng.integers(len(ids), size=min(len(ids), 5_000_000))
        places[ids[drawn]] = drawn
        for word in wanted:
            if read[word] <= reading:
                passage = ids[max(places[word] - CONTEXT, 0) : places[word] + CONTEXT + 1]
                read[passage] += 1
                yield passage


def _terms(doc: "Doc") -> Iterator[Term | None]:
    """One for each run between spaces. spaCy cuts "isn't" in two, and "not" is its adverb."""
    term = None
    for token in doc:
        term = term or _term(token)
        if token.whitespace_ or token.i == len(doc) - 1:
            yield term
            term = None


def _term(token: "Token") -> Term | None:
    # The paper's Penn tags call "not" an adverb, and the universal ones do not.
    if token.lang_ == "en":
        tag = {"JJ": ADJECTIVE, "RB": ADVERB}.get(token.tag_[:2])
    else:
        tag = {"ADJ": ADJECTIVE, "ADV": ADVERB}.get(token.pos_)
    # "Worst" is not "bad": the published lexicons, too, keep comparatives and superlatives apart.
    lemma = token.text if token.tag_ in ("JJR", "JJS", "RBR", "RBS") else token.lemma_
    return Term((lemma or token.text).lower(), tag) if tag else None
