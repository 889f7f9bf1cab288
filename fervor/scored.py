"""The one way from reviews to scores, whether they came in a message, a file or a request."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import msgspec
import numpy as np

from fervor.classifier import Classifier, Column
from fervor.explanation import Phrase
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


class Scored(NamedTuple):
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

    def rows(self, texts: Iterable[str], *others: Iterable[Any]) -> list[Row]:
        """`others` are the columns of `Review` after its text, in its order."""
        evidence = self.evidence or repeat(None)
        return list(map(Row, texts, *self.scores.as_lists(), evidence, *others))


def score_reviews(
    model: Classifier, texts: Column, titles: Sequence[str | None] | None = None, *, explain: bool
) -> Scored:
    titles = titles if titles and any(titles) else None
    return Scored(model.score(texts, titles, explain=explain), explain)


def score_rows(model: Classifier, reviews: Sequence[Review], *, explain: bool = False) -> list[Row]:
    if not reviews:
        return []
    texts, ids, titles, *others = zip(*map(msgspec.structs.astuple, reviews), strict=True)
    scored = score_reviews(model, list(texts), titles, explain=explain)
    return scored.rows(texts, ids, titles, *others)
