"""The words that a model knows, and texts as sequences of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fervor.kernel.hash_table import build_table
from fervor.kernel.scan import scan_lines
from fervor.kernel.words import ID_BITS, NEUTRAL, identify_all
from fervor.utf8 import pack

_TEXTS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Tokens:
    """Many texts end to end: text `i` is `ids[offsets[i]:offsets[i + 1]]`."""

    ids: np.ndarray
    shapes: np.ndarray
    offsets: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def take(self, rows: np.ndarray) -> "Tokens":
        lengths = self.lengths[rows]
        offsets = _offsets(lengths)
        places = np.repeat(self.offsets[:-1][rows] - offsets[:-1], lengths)
        places += np.arange(offsets[-1])
        return Tokens(self.ids[places], self.shapes[places], offsets)


def end_to_end(parts: Sequence[Tokens]) -> Tokens:
    return Tokens(
        np.concatenate([part.ids for part in parts], dtype=np.int32),
        np.concatenate([part.shapes for part in parts]),
        _offsets(np.concatenate([part.lengths for part in parts])),
    )


@dataclass(frozen=True)
class Vocabulary:
    """Spellings and the words that they stand for. Word 0 is every unknown word and every name.

    The first `size - 1` spellings are words 1, 2, 3 and so on, commonest first. The rest are
    misspellings and names, and `corrections` has their words. A spelling with accents is also
    found without them, unless that is another word.
    """

    alphabet: np.ndarray
    spellings: np.ndarray  # UTF-8, a line each
    corrections: np.ndarray
    nativeness: np.ndarray  # of each spelling; see `fervor.kernel.words`

    def __len__(self) -> int:
        return len(self.nativeness) - len(self.corrections) + 1

    @cached_property
    def words(self) -> list[str]:
        return ["", *self.spellings.tobytes().decode().split("\n")[: len(self) - 1]]

    @cached_property
    def table(self) -> np.ndarray:
        return self.build_table()

    def build_table(self) -> np.ndarray:
        """Built from the spellings, so that a bundle does not depend on how they are hashed."""
        plain, accents = scan_lines(self.spellings, len(self.nativeness), self.alphabet)
        ids = np.concatenate([np.arange(1, len(self)), self.corrections])
        values = ids | (self.nativeness.astype(np.int64) + NEUTRAL) << ID_BITS
        accented = np.flatnonzero(accents)
        keys = np.append(plain ^ accents, plain[accented])
        spellings = np.append(np.arange(len(plain)), accented)
        # Of equal keys the first wins, so a word without its accents goes before any misspelling.
        order = np.argsort(spellings >= len(self) - 1, kind="stable")
        return build_table(keys[order], values[spellings[order]])

    def encode(self, texts: Sequence[str]) -> Tokens:
        parts = []
        for start in range(0, max(len(texts), 1), _TEXTS_AT_ONCE):
            batch = pack(texts[start : start + _TEXTS_AT_ONCE])
            parts.append([part.copy() for part in identify_all(*batch, self.alphabet, self.table)])
        ids, shapes, lengths = map(np.concatenate, zip(*parts, strict=True))
        return Tokens(ids, shapes, _offsets(lengths))


def _offsets(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
