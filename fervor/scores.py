"""The kernel's answers for a batch, read as probabilities, labels and explanations."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fervor.explanation import Explanation, Features, Phrase
from fervor.kernel.tables import COUNTS, EVIDENCE, LEXICON, NETWORK, OUTCOME, PHRASES, REASONS
from fervor.labels import LABELS, UNSCORED
from fervor.review import after_title

Rows = Sequence[int] | np.ndarray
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
        """`texts` are as the model read them, with their titles joined on."""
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

    def explanations(self, rows: Rows) -> list[Explanation]:
        sizes, columns = self.phrase_columns(rows)
        phrases = map(Phrase, *(c.tolist() if isinstance(c, np.ndarray) else c for c in columns))
        evidence = [list(itertools.islice(phrases, size)) for size in sizes.tolist()]
        features = map(Features, *(column.tolist() for column in self.feature_columns(rows)))
        return list(map(Explanation, evidence, features))

    def phrase_columns(self, rows: Rows) -> tuple[np.ndarray, list[Any]]:
        """How many phrases each row has, and a column for each field of `Phrase`."""
        phrases = self._explained(rows, EVIDENCE, LEXICON).reshape(-1, 3)
        given = np.flatnonzero(phrases[:, 2] > 0)
        sizes = np.bincount(given // PHRASES, minlength=len(rows))
        phrases, owners = phrases.take(given, axis=0), np.repeat(np.asarray(rows, int), sizes)
        (starts, ends), weights = phrases.T[:2].astype(np.int64), phrases[:, 2].round(3)
        if self._titles is None:
            return sizes, [self._cut(owners, starts, ends), starts, ends, weights]
        # The spans are of the title and text as joined, and must become spans of one of them.
        titles = [self._titles[row] for row in np.asarray(rows, int).tolist()]
        lengths = [(len(t), len(t) + len(after_title(t))) if t else (0, 0) for t in titles]
        title_ends, text_starts = np.array(lengths, np.int64).reshape(-1, 2).repeat(sizes, 0).T
        in_title = starts < title_ends
        ends = np.where(in_title, np.minimum(ends, title_ends), ends)
        texts, skipped = self._cut(owners, starts, ends), np.where(in_title, 0, text_starts)
        fields = ["title" if inside else "text" for inside in in_title.tolist()]
        return sizes, [texts, starts - skipped, ends - skipped, weights, fields]

    def feature_columns(self, rows: Rows) -> list[np.ndarray]:
        """A column for each field of `Features`."""
        lexicon = self._explained(rows, LEXICON, NETWORK).T
        counts, proportions = lexicon[:_PAPER_COUNTS], lexicon[COUNTS:][:_PAPER_COUNTS]
        return [*counts.astype(np.int64), *proportions.round(4)]

    def _explained(self, rows: Rows, first: int, stop: int) -> np.ndarray:
        if self._answers.shape[1] <= EVIDENCE:
            raise ValueError("These scores hold no evidence. Call score(texts, explain=True).")
        return self._answers[np.asarray(rows, int), first:stop]

    def _cut(self, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        texts, spans = self._texts, zip(rows.tolist(), starts.tolist(), ends.tolist(), strict=True)
        return [texts[row][start:end] for row, start, end in spans]
