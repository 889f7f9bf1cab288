"""What the theme heads learn from: labelled reviews, made-up ones, and reviews with no label."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training.themes.examples import examples
from training.themes.labels import HELD_OUT, labelled_reviews, language_of, read_corpus, targets
from training.themes.words import Language
from training.themes.written import written_reviews

# Texts in an epoch, for each language.
ENGLISH_EXAMPLES, OTHER_EXAMPLES, PARAPHRASES, FILM_REVIEWS = 10_000, 1500, 2500, 600
# Unlabelled reviews from each corpus, of one or two stars and of more.
LOW, HIGH = 4000, 2500
_LONGEST = 1500  # characters
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+")
_FILMS = "imdb"  # their plots are full of crime, and none of it is urgent


class Targeted(NamedTuple):
    texts: list[str]
    targets: np.ndarray  # [text, tag]; NaN where not known

    def sample(self, count: int, rng: np.random.Generator) -> "Targeted":
        """With replacement."""
        return self.take(rng.integers(len(self.texts), size=count))

    def part(self, share: float, rng: np.random.Generator) -> "Targeted":
        return self.take(np.flatnonzero(rng.random(len(self.texts)) < share))

    def take(self, rows: np.ndarray) -> "Targeted":
        return Targeted([self.texts[row] for row in rows], self.targets[rows])


def joined(parts: Sequence[Targeted]) -> Targeted:
    texts, each = zip(*parts, strict=True)
    return Targeted(list(chain(*texts)), np.vstack(each))


class TrainingSet:
    """The corpora named in `without` are left out, so that choices can be made on them."""

    def __init__(self, data: Path, rng: np.random.Generator, without: Collection[str] = ()) -> None:
        def is_used(corpus: Path) -> bool:
            return corpus.name.partition(".")[0] not in without

        reviews = list(labelled_reviews(data))
        held_out = {review.text for review in reviews if review.stratum == HELD_OUT}
        labelled = defaultdict(list)
        for review in reviews:
            if is_used(review.corpus) and review.text not in held_out:
                labelled[language_of(review.corpus)].append(Targeted([review.text], review.targets))
        self.labelled = {code: joined(own) for code, own in labelled.items()}
        written = {code: written_reviews(code) for code in labelled}
        self._written = {code: Targeted(own.texts, tags) for code, (own, tags) in written.items()}

        self.unlabelled: dict[str, list[str]] = defaultdict(list)
        folders = ("train", "other-languages")
        for corpus in filter(is_used, sorted(chain(*(data.glob(f"{f}/*.gz") for f in folders)))):
            texts = [text for text in _draw(corpus, rng) if text not in held_out]
            self.unlabelled[language_of(corpus)] += texts + _one_sentence_each(texts[::3], rng)
            if corpus.name.startswith(_FILMS):
                self._films = Targeted(texts, np.tile(targets("q"), (len(texts), 1)))

    def epoch(
        self, languages: Mapping[str, Language], share: float, rng: np.random.Generator
    ) -> dict[str, Targeted]:
        """A `share` of each language's labelled reviews, with a new draw of all that is made up."""
        real = {code: own.part(share, rng) for code, own in self.labelled.items()}
        english = joined([real["en"], *self._made_up("en", ENGLISH_EXAMPLES, rng)])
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
        yield _side_by_side([written] * 3, len(written.texts) // 4, rng)
        yield _side_by_side([written, self.labelled[code]], len(written.texts) // 4, rng)
        yield _side_by_side([alone, self.labelled[code]], count // 2, rng)
        # A theme must still count when it is one of several, in a domain that no corpus has.
        themed = alone.take(np.flatnonzero(~np.isnan(alone.targets).any(axis=1)))
        yield _side_by_side([themed] * 4, count // 6, rng)
        yield _side_by_side([themed, self.labelled[code]], count // 6, rng)
        # A sentence lacks every tag that its review lacks. Without these, short would mean urgent.
        texts, known = self.labelled[code].sample(count, rng)
        yield Targeted(_one_sentence_each(texts, rng), np.where(known, np.nan, known))


def _side_by_side(sources: Sequence[Targeted], count: int, rng: np.random.Generator) -> Targeted:
    """Texts made of one from each source, in any order, with the tags of all."""
    texts, known = zip(*(source.sample(count, rng) for source in sources), strict=True)
    each = rng.permuted(np.array(texts, object), axis=0).T
    return Targeted(["\n".join(parts) for parts in each], np.max(known, axis=0))


def _one_sentence_each(texts: Sequence[str], rng: np.random.Generator) -> list[str]:
    each = (_BETWEEN_SENTENCES.split(text.strip()) for text in texts)
    return [sentences[rng.integers(len(sentences))] for sentences in each]


def _draw(corpus: Path, rng: np.random.Generator) -> list[str]:
    """Low stars are a large share, as the rarer themes and the urgent kinds are mostly there."""
    is_low = {r["text"][:_LONGEST]: r["rating"] <= 0.4 * r["scale"] for r in read_corpus(corpus)}
    texts = np.array([text for text in is_low if text.strip()], object)
    rng.shuffle(texts)
    low = np.array([is_low[text] for text in texts])
    return [*texts[low][:LOW], *texts[~low][:HIGH]]
