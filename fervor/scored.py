"""The one way from reviews to scores, whether they came in a message, a file or a request."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import msgspec
import numpy as np

from fervor.classifier import Classifier, Column
from fervor.explanation import Phrase
from fervor.kernel.outputs import REASONS
from fervor.labels import LABELS, THEME_MASK, URGENT_MASK, tag_names
from fervor.review import Review
from fervor.scores import Scores


class Row(msgspec.Struct, omit_defaults=True, gc=False):
    """A line of `fervor score --format jsonl`, and a result of `POST /api/score`."""

    text: str
    label: str
    p_very_negative: float | None  # NaN is written as null
    p_very_positive: float | None
    language: str | None
    themes: tuple[str, ...]
    urgent: tuple[str, ...]
    reason: str | None = None
    evidence: list[Phrase] | None = None
    id: str | None = None
    title: str | None = None
    brand: str | None = None
    time: str | None = None
    rating: float | None = None
    url: str | None = None


class Scored(msgspec.Struct):
    scores: Scores
    explained: bool

    @property
    def evidence(self) -> list[list[Phrase]] | None:
        """For each review, if it was asked for. Only one at either end has any."""
        if not self.explained:
            return None
        rows = np.flatnonzero(self.scores.extreme)
        found = dict(zip(rows.tolist(), self.scores.evidence(rows), strict=True))
        return [found.get(row, []) for row in range(len(self.scores))]

    def rows(self, reviews: Iterable[tuple[Any, ...]]) -> list[Row]:
        """Each review is a tuple of the fields of `Review`."""
        languages, rows = self.scores.language_names, []
        results, explained = self.scores.as_tuples(), self.evidence or repeat(None)
        for result, evidence, review in zip(results, explained, reviews, strict=False):
            negative, positive, tags, label, reason, language = result
            text, id, title, brand, time, rating, url = review
            themes, urgent = tag_names(tags & THEME_MASK), tag_names(tags & URGENT_MASK)
            row = Row(
                text, LABELS[label], negative, positive, languages[language], themes, urgent,
                REASONS[reason], evidence, id, title, brand, time, rating, url,
            )  # fmt: skip
            rows.append(row)
        return rows


def score_reviews(
    model: Classifier, texts: Column, titles: Sequence[str | None] | None = None, *, explain: bool
) -> Scored:
    titles = titles if titles and any(titles) else None
    return Scored(model.score(texts, titles, explain=explain), explain)


def score_rows(model: Classifier, reviews: Sequence[Review], *, explain: bool = False) -> list[Row]:
    texts, titles = [r.text for r in reviews], [r.title for r in reviews]
    scored = score_reviews(model, texts, titles, explain=explain)
    return scored.rows(map(msgspec.structs.astuple, reviews))
