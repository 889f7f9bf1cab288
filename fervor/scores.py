"""The kernel's outputs for a batch, read as probabilities, labels, tags and explanations."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from fervor.explanation import Explanation, Features, Phrase
from fervor.kernel.outputs import PHRASES, PLAIN_RESULT, REASONS
from fervor.kernel.tables import COUNTS
from fervor.labels import ENDS, LABELS, TAGS, THEME_MASK, URGENT_MASK, tag_names
from fervor.review import after_title

if TYPE_CHECKING:
    import pyarrow as pa

Rows = Sequence[int] | np.ndarray
_LABELS, _REASONS = np.array(LABELS, object), np.array(REASONS, object)
_IS_END = np.isin(LABELS, ENDS)
_PAPER_COUNTS = len(Features.__struct_fields__) // 2


class _Kept:
    """As `functools.cached_property`, whose lock in Python 3.11 takes longer than most of these."""

    def __init__(self, make: Callable[[Any], np.ndarray]) -> None:
        self.make, self.__doc__ = make, make.__doc__

    def __get__(self, scores: Any, kind: Any = None) -> np.ndarray:
        if scores is None:
            return self  # type: ignore[return-value]
        array = scores.__dict__[self.make.__name__] = self.make(scores)
        return array


class Scores(msgspec.Struct, dict=True, eq=False):
    """One entry for each text, in order. Probabilities are NaN where a text is unscored."""

    language_names: tuple[str | None, ...]
    _results: np.ndarray
    _explanations: np.ndarray | None
    _texts: "list[str] | pa.ChunkedArray"
    _titles: Sequence[str | None] | None = None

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
        """Of an end, a theme or an urgent kind. NaN where the model does not give it."""
        if name in ENDS:
            return self._results[name]
        if name not in TAGS:
            raise ValueError(f"There is no output {name!r}. Name one of {', '.join(ENDS + TAGS)}.")
        logits = self._results["tag_logits"][:, TAGS.index(name)].astype(np.float64)
        return 1 / (1 + np.exp(-logits))

    @_Kept
    def codes(self) -> np.ndarray:
        """The labels as indices into `fervor.labels.LABELS`."""
        return self._results["label"].copy()

    @_Kept
    def labels(self) -> np.ndarray:
        return _LABELS.take(self._results["label"])

    @_Kept
    def extreme(self) -> np.ndarray:
        """Whether the label is one of the two ends."""
        return _IS_END[self.codes]

    @_Kept
    def reasons(self) -> np.ndarray:
        """Why each unscored text is so, and None for the rest."""
        return _REASONS[self._results["reason"]]

    @_Kept
    def language_codes(self) -> np.ndarray:
        """The languages as indices into `language_names`, whose first is None."""
        return self._results["language"].copy()

    @_Kept
    def languages(self) -> np.ndarray:
        return np.array(self.language_names, object)[self.language_codes]

    @_Kept
    def tags(self) -> np.ndarray:
        """The themes and urgent kinds as a uint16 mask; see `fervor.labels`."""
        return self._results["tags"].copy()

    @_Kept
    def themes(self) -> np.ndarray:
        return _names(self.tags & THEME_MASK)

    @_Kept
    def urgent(self) -> np.ndarray:
        return _names(self.tags & URGENT_MASK)

    @_Kept
    def is_urgent(self) -> np.ndarray:
        return self.tags & URGENT_MASK > 0

    def as_tuples(self) -> Iterator[tuple[float, float, int, int, int, int]]:
        """Each text's two probabilities, its tags, and the codes of its label, reason and language.

        The arrays above take longer to make than one text does to score.
        """
        return PLAIN_RESULT.iter_unpack(self._results.tobytes())

    def urgent_sentences(self, rows: Rows) -> list[Phrase | None]:
        """The sentence that made each row urgent, or None. Its weight is the highest logit."""
        rows = np.asarray(rows, int)
        urgent = rows[self.is_urgent[rows]]
        if not len(urgent):
            return [None] * len(rows)
        results = self._results[urgent]
        logits = results["tag_logits"][:, THEME_MASK.bit_length() :].max(axis=1)
        sentences = _phrases(
            self._locate(urgent, results["urgent_start"], results["urgent_end"], logits)
        )
        return [next(sentences) if given else None for given in self.is_urgent[rows].tolist()]

    def explanations(self, rows: Rows) -> list[Explanation]:
        features = map(Features, *(column.tolist() for column in self.feature_columns(rows)))
        return list(map(Explanation, self.evidence(rows), features))

    def evidence(self, rows: Rows) -> list[list[Phrase]]:
        sizes, columns = self.phrase_columns(rows)
        phrases = _phrases(columns)
        return [list(itertools.islice(phrases, size)) for size in sizes.tolist()]

    def feature_columns(self, rows: Rows) -> list[Any]:
        """An array for each field of `Features`."""
        lexicon = self._explained(rows)["lexicon"].T
        counts = lexicon[:_PAPER_COUNTS].astype(np.int64)
        return [*counts, *lexicon[COUNTS:][:_PAPER_COUNTS].astype(np.float64).round(4)]

    def phrase_columns(self, rows: Rows) -> tuple[np.ndarray, list[Any]]:
        """How many phrases each row has, and a column for each field of `Phrase`."""
        explained = self._explained(rows)
        given = np.flatnonzero(explained["weights"] > 0)
        sizes = np.bincount(given // PHRASES, minlength=len(rows))
        spans = (explained[name].take(given) for name in ("starts", "ends", "weights"))
        return sizes, self._locate(np.repeat(np.asarray(rows, int), sizes), *spans)

    def to_arrow(self) -> "pa.Table":
        """A table with the columns of `fervor score --format jsonl`."""
        from fervor import arrow

        columns = arrow.result_columns(self._results, self.language_names)
        evidence = None if self._explanations is None else self.phrase_columns(range(len(self)))
        return arrow.table(self._texts, columns, self._titles, evidence)

    def _explained(self, rows: Rows) -> np.ndarray:
        if self._explanations is None:
            raise ValueError("These scores hold no evidence. Call score(texts, explain=True).")
        return self._explanations.take(np.asarray(rows, int))

    def _locate(
        self, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray, weights: np.ndarray
    ) -> list[Any]:
        """The columns of `Phrase`, from the kernel's spans, which are of title and text joined."""
        starts, ends = starts.astype(np.int64), ends.astype(np.int64)
        weights = weights.astype(np.float64, copy=False).round(3)
        if isinstance(self._texts, list):
            sources = list(map(self._texts.__getitem__, rows.data))
        else:
            sources = self._texts.take(rows).to_pylist()
        if self._titles is None:
            return [_cut(sources, starts, ends), starts, ends, weights]
        titles = [self._titles[row] or "" for row in rows.tolist()]
        title_ends = np.fromiter(map(len, titles), np.int64, len(titles))
        text_starts = title_ends + np.array([t != "" and len(after_title(t)) for t in titles], int)
        in_title = (starts < title_ends) & (title_ends - starts >= ends - text_starts)
        starts = np.where(in_title, starts, np.maximum(starts - text_starts, 0))
        ends = np.where(in_title, np.minimum(ends, title_ends), ends - text_starts)
        fields = ["title" if inside else "text" for inside in in_title.tolist()]
        for at in np.flatnonzero(in_title).tolist():
            sources[at] = titles[at]
        return [_cut(sources, starts, ends), starts, ends, weights, fields]


def _names(masks: np.ndarray) -> np.ndarray:
    """Each mask as a tuple of names."""
    names = np.empty(int(masks.max(initial=0)) + 1, object)
    for mask in np.flatnonzero(np.bincount(masks)).tolist():
        names[mask] = tag_names(mask)
    return names[masks]


def _phrases(columns: list[Any]) -> Iterator[Phrase]:
    return map(Phrase, *(c.data if isinstance(c, np.ndarray) else c for c in columns))


def _cut(texts: list[str], starts: np.ndarray, ends: np.ndarray) -> list[str]:
    return [text[start:end] for text, start, end in zip(texts, starts.data, ends.data, strict=True)]
