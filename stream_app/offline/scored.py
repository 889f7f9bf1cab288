"""Reviews with their scores, ready to be written."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fervor.classifier import Classifier
from fervor.explanation import Phrase
from fervor.labels import NEITHER
from fervor.scores import Scores

if TYPE_CHECKING:  # `--text` does not wait for Arrow to load
    from fervor.files.reader import Batch


@dataclass(frozen=True)
class Scored:
    texts: list[str]
    titles: list[str | None] | None
    scores: Scores
    evidence: list[list[Phrase]] | None  # when asked for; empty but for the two ends
    batch: "Batch | None"  # the rows of the file, if there is one


def score(
    model: Classifier, texts: list[str], explain: bool, batch: "Batch | None" = None
) -> Scored:
    titles = batch.cells("title") if batch and "title" in batch.columns else None
    scores = model.score(texts, titles, explain=explain)
    evidence: list[list[Phrase]] | None = None
    if explain:
        rows = np.flatnonzero(scores.codes < NEITHER)
        found = dict(zip(rows.tolist(), scores.explanations(rows), strict=True))
        evidence = [found[row].evidence if row in found else [] for row in range(len(texts))]
    return Scored(texts, titles, scores, evidence, batch)
