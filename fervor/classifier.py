"""The library's entry point: texts in, scores out."""

import dataclasses
import os
from collections.abc import Iterable

import numpy as np

from fervor import storage
from fervor.bundle import Bundle
from fervor.compiling import compile_tables
from fervor.errors import FervorError
from fervor.explanation import Explanation
from fervor.kernel.outputs import EXPLANATION, RESULT
from fervor.kernel.score import NO_EXPLANATIONS, NO_NETWORK_OUTPUTS, bind
from fervor.labels import ENDS
from fervor.review import full_text
from fervor.scores import Scores
from fervor.utf8 import pack

# Few enough that their bytes are still in the processor's cache when the kernel reads them.
_TEXTS_AT_ONCE = 1024


class Classifier:
    """Tells very negative and very positive reviews from the rest. Threads may share one."""

    def __init__(self, bundle: Bundle, version: str = "unsaved") -> None:
        for end, threshold in zip(ENDS, bundle.thresholds, strict=True):
            if not 0 <= threshold <= 1:
                raise FervorError(f"The {end} threshold is {threshold}. Give one from 0 to 1.")
        self.version = version
        self.thresholds = bundle.thresholds
        self.outputs = bundle.outputs
        self._bundle = bundle
        self._score_batch = bind(compile_tables(bundle))

    def __reduce__(self) -> tuple[type, tuple[Bundle, str]]:
        """So that a pool of processes can be handed one."""
        return Classifier, (self._bundle, self.version)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        very_negative_threshold: float | None = None,
        very_positive_threshold: float | None = None,
    ) -> "Classifier":
        """The model in a folder, or the bundled one, with its own thresholds or with these."""
        bundle, version = storage.load(path)
        negative, positive = bundle.thresholds
        thresholds = (
            negative if very_negative_threshold is None else very_negative_threshold,
            positive if very_positive_threshold is None else very_positive_threshold,
        )
        return cls(dataclasses.replace(bundle, thresholds=thresholds), version)

    def score(
        self,
        texts: Iterable[str],
        titles: Iterable[str | None] | None = None,
        explain: bool = False,
    ) -> Scores:
        """Score each text, with its title if given. `explain` readies `Scores.explanations`."""
        if isinstance(texts, str):
            raise TypeError("score takes a sequence of texts. For one, call score([text]).")
        texts = list(texts)
        if titles is not None:
            titles = list(titles)
            if len(titles) != len(texts):
                raise ValueError(f"{len(texts)} texts came with {len(titles)} titles.")
            texts = list(map(full_text, titles, texts))
        results = np.zeros(len(texts), RESULT)
        explanations = np.zeros(len(texts), EXPLANATION) if explain else NO_EXPLANATIONS
        if len(texts) <= _TEXTS_AT_ONCE:
            self._score_batch(*pack(texts), results, explanations, NO_NETWORK_OUTPUTS)
        else:
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                part = slice(start, start + _TEXTS_AT_ONCE)
                outputs = results[part], explanations[part], NO_NETWORK_OUTPUTS
                self._score_batch(*pack(texts[part]), *outputs)
        return Scores(self.outputs, results, explanations if explain else None, texts, titles)

    def score_utf8(self, data: np.ndarray, offsets: np.ndarray) -> Scores:
        """Score texts laid out as Arrow does: text `i` is `data[offsets[i]:offsets[i + 1]]`."""
        offsets = np.array(offsets, np.int64)
        content = bytes(data)
        if offsets[0] < 0 or offsets[-1] > len(content) or (np.diff(offsets) < 0).any():
            raise ValueError("The offsets must rise, and stay inside the data.")
        results = np.zeros(len(offsets) - 1, RESULT)
        self._score_batch(content, offsets, results, NO_EXPLANATIONS, NO_NETWORK_OUTPUTS)
        return Scores(self.outputs, results)

    def explain(self, text: str, title: str | None = None) -> Explanation:
        """The phrases that weighed most, with their spans, and the 12 lexicon features."""
        return self.score([text], [title], explain=True).explanations([0])[0]
