"""The one way from reviews to scores, whether they came in a message, a file or a request."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fervor.classifier import Classifier
from fervor.explanation import Phrase
from fervor.scores import Scores


@dataclass(frozen=True)
class Scored:
    texts: Sequence[str]
    titles: Sequence[str | None] | None  # None if no review has one
    scores: Scores
    explained: bool

    @cached_property
    def alert_rows(self) -> np.ndarray:
        return np.flatnonzero(self.scores.extreme)

    @cached_property
    def evidence(self) -> list[list[Phrase]] | None:
        """For each review, if it was asked for. Only one that raises an alert has any."""
        if not self.explained:
            return None
        explanations = self.scores.explanations(self.alert_rows)
        found = dict(zip(self.alert_rows.tolist(), explanations, strict=True))
        return [found[row].evidence if row in found else [] for row in range(len(self.texts))]


def score_reviews(
    model: Classifier,
    texts: Sequence[str],
    titles: Sequence[str | None] | None = None,
    *,
    explain: bool,
) -> Scored:
    titles = titles if titles and any(titles) else None
    return Scored(texts, titles, model.score(texts, titles, explain=explain), explain)
