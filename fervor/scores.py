"""The kernel's answers for a batch, read as probabilities, labels and explanations."""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fervor.explanation import Explanation, Features, Phrase
from fervor.kernel.tables import COUNTS, EVIDENCE, LEXICON, OUTCOME, REASONS
from fervor.labels import LABELS, UNSCORED
from fervor.review import after_title

_LABELS, _REASONS = np.array(LABELS, object), np.array(REASONS, object)
_PAPER_COUNTS = len(Features.__struct_fields__) // 2


class Scores:
    """One entry for each text, in order. Probabilities are NaN where a text is unscored."""

    def __init__(
        self,
        answers: np.ndarray,
        texts: Sequence[str] = (),
        titles: Sequence[str | None] | None = None,
    ) -> None:
        self._answers, self._texts, self._titles = answers, texts, titles

    def __len__(self) -> int:
        return len(self._answers)

    def __repr__(self) -> str:
        counts = zip(np.bincount(self.codes, minlength=len(LABELS)), LABELS, strict=True)
        return f"<Scores: {', '.join(f'{count} {label}' for count, label in counts)}>"

    @property
    def very_negative(self) -> np.ndarray:
        return self._answers[:, 0]

    @property
    def very_positive(self) -> np.ndarray:
        return self._answers[:, 1]

    @cached_property
    def codes(self) -> np.ndarray:
        """The labels as indices into `fervor.labels.LABELS`."""
        return np.minimum(self._answers[:, OUTCOME], UNSCORED).astype(np.uint8)

    @cached_property
    def labels(self) -> np.ndarray:
        return _LABELS[self.codes]

    @cached_property
    def reasons(self) -> np.ndarray:
        """Why each unscored text is so, and None for the rest."""
        return _REASONS[self._answers[:, OUTCOME].astype(np.uint8)]

    def explanations(self, rows: Sequence[int] | np.ndarray) -> list[Explanation]:
        if self._answers.shape[1] <= EVIDENCE:
            raise ValueError("These scores hold no evidence. Call score(texts, explain=True).")
        rows = np.asarray(rows, np.int64)
        answers = self._answers[rows]
        counts = answers[:, LEXICON:][:, :_PAPER_COUNTS].astype(np.int64)
        proportions = answers[:, LEXICON + COUNTS :][:, :_PAPER_COUNTS].round(4)
        features = map(Features, *counts.T.tolist(), *proportions.T.tolist())
        return list(map(Explanation, self._evidence(rows, answers), features))

    def _evidence(self, rows: np.ndarray, answers: np.ndarray) -> list[list[Phrase]]:
        phrases = answers[:, EVIDENCE:LEXICON].reshape(len(rows), (LEXICON - EVIDENCE) // 3, 3)
        heaviest_first = np.argsort(-phrases[:, :, 2], kind="stable")
        phrases = np.take_along_axis(phrases, heaviest_first[:, :, None], axis=1)
        given = phrases[:, :, 2] > 0
        owners = np.repeat(rows, given.sum(axis=1)).tolist()
        starts, ends = phrases[given][:, :2].astype(np.int64).T.tolist()
        weights = phrases[given][:, 2].round(3).tolist()
        texts = self._texts
        spans = zip(owners, starts, ends, weights, strict=True)
        if self._titles is None:
            flat = [Phrase(texts[row][a:b], a, b, weight) for row, a, b, weight in spans]
        else:
            titles = self._titles
            flat = [_in_its_field(titles[row], texts[row], a, b, w) for row, a, b, w in spans]
        bounds = [0, *given.sum(axis=1).cumsum().tolist()]
        return [flat[first:last] for first, last in itertools.pairwise(bounds)]


def _in_its_field(title: str | None, text: str, start: int, end: int, weight: float) -> Phrase:
    """A span of the title and text as joined, as a span of one of them."""
    if title:
        if start < len(title):
            return Phrase(title[start:end], start, min(end, len(title)), weight, "title")
        skipped = len(title) + len(after_title(title))
        start, end = start - skipped, end - skipped
    return Phrase(text[start:end], start, end, weight)
