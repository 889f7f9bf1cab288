"""The kernel's outputs for a batch, read as probabilities, labels and explanations."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fervor.explanation import Explanation, Features, Phrase
from fervor.kernel.outputs import PHRASES, REASONS
from fervor.kernel.tables import COUNTS
from fervor.labels import ENDS, LABELS
from fervor.review import after_title

Rows = Sequence[int] | np.ndarray
_LABELS, _REASONS = np.array(LABELS, object), np.array(REASONS, object)
_IS_END = np.isin(LABELS, ENDS)
_PAPER_COUNTS = len(Features.__struct_fields__) // 2


class Scores:
    """One entry for each text, in order. Probabilities are NaN where a text is unscored."""

    def __init__(
        self,
        outputs: tuple[str, ...],
        results: np.ndarray,
        explanations: np.ndarray | None = None,
        texts: Sequence[str] = (),
        titles: Sequence[str | None] | None = None,
    ) -> None:
        """`texts` are as the model read them, with their titles joined on."""
        self._outputs, self._results, self._explanations = outputs, results, explanations
        self._texts, self._titles = texts, titles

    def __len__(self) -> int:
        return len(self._results)

    def __repr__(self) -> str:
        counts = zip(np.bincount(self.codes, minlength=len(LABELS)), LABELS, strict=True)
        return f"<Scores: {', '.join(f'{count} {label}' for count, label in counts)}>"

    @property
    def very_negative(self) -> np.ndarray:
        return self._results["very_negative"]

    @property
    def very_positive(self) -> np.ndarray:
        return self._results["very_positive"]

    def probability(self, name: str) -> np.ndarray:
        """Of one of the model's outputs."""
        if name not in self._outputs:
            raise ValueError(f"The model has no {name!r}. It gives {', '.join(self._outputs)}.")
        return self._results[name]

    @cached_property
    def codes(self) -> np.ndarray:
        """The labels as indices into `fervor.labels.LABELS`."""
        return self._results["label"].copy()

    @cached_property
    def extreme(self) -> np.ndarray:
        """Whether the label is one of the two ends."""
        return _IS_END[self.codes]

    @cached_property
    def labels(self) -> np.ndarray:
        return _LABELS[self.codes]

    @cached_property
    def reasons(self) -> np.ndarray:
        """Why each unscored text is so, and None for the rest."""
        return _REASONS[self._results["reason"]]

    def explanations(self, rows: Rows) -> list[Explanation]:
        sizes, columns = self.phrase_columns(rows)
        phrases = map(Phrase, *(c.tolist() if isinstance(c, np.ndarray) else c for c in columns))
        evidence = [list(itertools.islice(phrases, size)) for size in sizes.tolist()]
        features = map(Features, *(column.tolist() for column in self.feature_columns(rows)))
        return list(map(Explanation, evidence, features))

    def phrase_columns(self, rows: Rows) -> tuple[np.ndarray, list[Any]]:
        """How many phrases each row has, and a column for each field of `Phrase`."""
        explained = self._explained(rows)
        given = np.flatnonzero(explained["weights"] > 0)
        sizes = np.bincount(given // PHRASES, minlength=len(rows))
        owners = np.repeat(np.asarray(rows, int), sizes)
        starts, ends = (explained[name].take(given).astype(np.int64) for name in ("starts", "ends"))
        weights = explained["weights"].take(given).round(3)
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
        lexicon = self._explained(rows)["lexicon"].T.astype(np.float64)
        counts, proportions = lexicon[:_PAPER_COUNTS], lexicon[COUNTS:][:_PAPER_COUNTS]
        return [*counts.astype(np.int64), *proportions.round(4)]

    def _explained(self, rows: Rows) -> np.ndarray:
        if self._explanations is None:
            raise ValueError("These scores hold no evidence. Call score(texts, explain=True).")
        return self._explanations.take(np.asarray(rows, int))

    def _cut(self, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        texts, spans = self._texts, zip(rows.tolist(), starts.tolist(), ends.tolist(), strict=True)
        return [texts[row][start:end] for row, start, end in spans]
