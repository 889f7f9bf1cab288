"""What the theme heads learn from: labelled reviews, made-up ones, and reviews with no label."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from training.themes import labels, unlabelled
from training.themes.examples import examples
from training.themes.targeted import Targeted, joined, side_by_side
from training.themes.words import Language
from training.themes.written import HARD, reviews_by_sentence, written_reviews

# Texts in an epoch, for each language.
ENGLISH_EXAMPLES, OTHER_EXAMPLES, PARAPHRASES, FILM_REVIEWS = 10_000, 1500, 2500, 600
_FILMS = "imdb"  # their plots are full of crime, and none of it is urgent


class TrainingSet:
    """The corpora named in `without` are left out, so that choices can be made on them."""

    def __init__(self, data: Path, rng: np.random.Generator, without: Collection[str] = ()) -> None:
        def is_used(corpus: Path) -> bool:
            return corpus.name.partition(".")[0] not in without

        def corpora(*folders: str) -> Iterator[Path]:
            return filter(is_used, sorted(chain(*(data.glob(f"{f}/*.gz") for f in folders))))

        reviews = list(labels.labelled_reviews(data))
        held_out = {review.text for review in reviews if review.stratum == labels.HELD_OUT}
        labelled: dict[str, list[Targeted]] = defaultdict(list)
        sentences: list[Targeted] = []
        for text, known, corpus, stratum in reviews:
            if is_used(corpus) and text not in held_out:
                own = labelled[labels.language_of(corpus)]
                (sentences if stratum == labels.SENTENCES else own).append(Targeted([text], known))
        self.labelled = {code: joined(own) for code, own in labelled.items()}
        self._written = {code: _written(code) for code in labelled}
        self._written["en"] = joined([self._written["en"], _written(HARD)])
        by_sentence = reviews_by_sentence()
        self._long_written = joined([review.as_one() for review in by_sentence])
        self._sentences = joined([*sentences, *by_sentence])

        self.unlabelled: dict[str, list[str]] = defaultdict(list)
        for corpus in corpora("train", "other-languages"):
            texts = [text for text in unlabelled.reviews(corpus, rng) if text not in held_out]
            alone = _one_sentence_each(texts[::3], rng)
            self.unlabelled[labels.language_of(corpus)] += texts + alone
            if corpus.name.startswith(_FILMS):
                self._films = Targeted(texts, np.tile(labels.targets("q"), (len(texts), 1)))
        self.passages: list[str] = []
        for corpus in corpora("train", "themes/train"):
            texts = [r["text"] for r in labels.read_corpus(corpus) if r["text"] not in held_out]
            self.passages += unlabelled.passages(texts, rng)

    def english(self, rng: np.random.Generator) -> Targeted:
        """What a transformer learns from. It needs no patterns, and learns no other language."""
        films = self._films.sample(FILM_REVIEWS, rng)
        own = [self.labelled["en"], self._sentences, self._written["en"], self._long_written]
        return joined([*own, films])

    def epoch(
        self, languages: Mapping[str, Language], share: float, rng: np.random.Generator
    ) -> dict[str, Targeted]:
        """A `share` of each language's labelled reviews, with a new draw of all that is made up."""
        real = {code: own.part(share, rng) for code, own in self.labelled.items()}
        sentences = self._sentences.part(share, rng)
        mixed = side_by_side([self._sentences] * 3, len(sentences.texts) // 3, rng)
        made_up = self._made_up("en", ENGLISH_EXAMPLES, rng)
        english = joined([real["en"], sentences, mixed, self._long_written, *made_up])
        epoch = {"en": joined([english, self._films.sample(FILM_REVIEWS, rng)])}
        for code, language in languages.items():
            if code != "en":
                texts, known = english.sample(PARAPHRASES, rng)
                made_up = self._made_up(code, OTHER_EXAMPLES, rng)
                paraphrased = Targeted(language.paraphrase(texts), known)
                epoch[code] = joined([real[code], *made_up, paraphrased])
        return epoch

    def _made_up(self, code: str, count: int, rng: np.random.Generator) -> Iterator[Targeted]:
        """Examples alone, beside real reviews and beside each other, and real sentences alone."""
        alone = Targeted(*examples(code, count, rng))
        yield alone.part(0.5, rng)
        yield (written := self._written[code])
        yield side_by_side([written] * 3, len(written.texts) // 4, rng)
        yield side_by_side([written, self.labelled[code]], len(written.texts) // 4, rng)
        yield side_by_side([alone, self.labelled[code]], count // 2, rng)
        # A theme must still count when it is one of several, in a domain that no corpus has.
        themed = alone.take(np.flatnonzero(~np.isnan(alone.targets).any(axis=1)))
        yield side_by_side([themed] * 4, count // 6, rng)
        yield side_by_side([themed, self.labelled[code]], count // 6, rng)
        # A sentence lacks every tag that its review lacks. Without these, short would mean urgent.
        texts, known = self.labelled[code].sample(count, rng)
        yield Targeted(_one_sentence_each(texts, rng), np.where(known, np.nan, known))


def _written(name: str) -> Targeted:
    corpus, targets = written_reviews(name)
    return Targeted(corpus.texts, targets)


def _one_sentence_each(texts: Sequence[str], rng: np.random.Generator) -> list[str]:
    return [own[rng.integers(len(own))] for own in map(labels.sentences, texts)]
