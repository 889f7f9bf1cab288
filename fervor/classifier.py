"""The library's entry point: texts in, scores out."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from fervor import storage
from fervor.bundle import UNDETERMINED, Bundle, Model
from fervor.compiling import compile_tables
from fervor.errors import FervorError
from fervor.explanation import Explanation
from fervor.kernel.outputs import EXPLANATION, RESULT
from fervor.kernel.score import NO_EXPLANATIONS, bind
from fervor.labels import ENDS, TAGS
from fervor.memory import laid_out
from fervor.review import full_text
from fervor.scores import Scores
from fervor.texts import as_strings, as_texts
from fervor.utf8 import pack

Column = Any  # any iterable of texts, an Arrow array, or a pandas or Polars column

# Few enough that their bytes are still in the processor's cache when the kernel reads them.
_TEXTS_AT_ONCE = 1024


class Classifier:
    """Tells very negative and very positive reviews from the rest. Threads may share one."""

    def __init__(self, bundle: Bundle | Model, version: str = "unsaved") -> None:
        bundle = Bundle.of(bundle)
        named = [None if language == UNDETERMINED else language for language in bundle.models]
        self.version = version
        self.languages = tuple(filter(None, named))
        self._language_names = (None, *named)
        self._tables = compile_tables(bundle)
        self.outputs = ENDS + TAGS if self._tables.models[0].themes.rows.size else ENDS
        self._set_thresholds(None, None)

    def __getstate__(self) -> dict[str, Any]:
        """So that a pool of processes can be handed one."""
        return vars(self) | {"_score_batch": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        models = list(map(laid_out, self._tables.models))  # they may come unaligned
        self._tables = self._tables._replace(models=models)
        self._score_batch = bind(self._tables)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        very_negative_threshold: float | None = None,
        very_positive_threshold: float | None = None,
    ) -> "Classifier":
        """The model in a folder, or the bundled one, with its own thresholds or with these."""
        with storage.opened(path) as (bundle, version):
            model = cls(bundle, version)
        model._set_thresholds(very_negative_threshold, very_positive_threshold)
        return model

    def _set_thresholds(self, *given: float | None) -> None:
        """For every language. None leaves each its own."""
        self._thresholds: dict[str, Any] = {}
        models = self._tables.models
        for n, language in enumerate(self._language_names[1:]):
            own = models[n].thresholds.tolist()
            pair = tuple(own[end] if new is None else new for end, new in enumerate(given))
            for end, threshold in zip(ENDS, pair, strict=True):
                if not 0 <= threshold <= 1:
                    raise FervorError(f"The {end} threshold is {threshold}. Give one from 0 to 1.")
            self._thresholds[language or UNDETERMINED] = pair
            models[n] = models[n]._replace(thresholds=np.array(pair, float))
        self.thresholds = next(iter(self._thresholds.values()))
        self._score_batch = bind(self._tables)

    def thresholds_for(self, language: str | None) -> tuple[float, float]:
        """`thresholds` are those of the first language. Each may have its own."""
        return self._thresholds.get(language or UNDETERMINED, self.thresholds)

    def score(self, texts: Column, titles: Column | None = None, explain: bool = False) -> Scores:
        """Score each text, with its title if given. `explain` readies `Scores.explanations`."""
        read = texts = as_texts(texts)
        if titles is not None:
            titles = [title or None for title in as_strings(as_texts(titles))]
            if len(titles) != len(texts):
                raise ValueError(f"{len(texts)} texts came with {len(titles)} titles.")
            texts = as_strings(texts)
            read = list(map(full_text, titles, texts))
        count = len(texts)
        # As np.zeros, which takes twice as long over a record's fields.
        results = np.ndarray(count, RESULT, bytearray(count * RESULT.itemsize))
        explanations = np.zeros(count, EXPLANATION) if explain else NO_EXPLANATIONS
        if count <= _TEXTS_AT_ONCE and type(read) is list:
            data, offsets = pack(read)
            self._score_batch(data, offsets, results, explanations)
        else:
            start = 0
            for data, offsets in _packed(read):
                part = slice(start, start := start + len(offsets) - 1)
                self._score_batch(data, offsets, results[part], explanations[part])
        explained = explanations if explain else None
        return Scores(self._language_names, results, explained, texts, titles)

    def score_utf8(self, data: Any, offsets: Any) -> Scores:
        """Score texts laid out as Arrow does: text `i` is `data[offsets[i]:offsets[i + 1]]`."""
        from fervor import arrow

        return self.score(arrow.from_buffers(data, offsets))

    def explain(self, text: str, title: str | None = None) -> Explanation:
        """The phrases that weighed most, with their spans, and the 12 lexicon features."""
        return self.score([text], [title], explain=True).explanations([0])[0]


def _packed(texts: Any) -> Iterator[tuple[bytes, np.ndarray]]:
    if isinstance(texts, list):
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        return (pack(texts[start : start + _TEXTS_AT_ONCE]) for start in starts)
    from fervor import arrow  # only those who hand over Arrow wait for it to load

    return arrow.packed(texts, _TEXTS_AT_ONCE)
