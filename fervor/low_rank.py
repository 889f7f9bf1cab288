"""A table of words stored as the product of two small ones, to keep a bundle small."""

from dataclasses import dataclass
from typing import Any

import numpy as np

# So that every sum of products is a whole number that float32 holds exactly. The table then comes
# out the same on any processor, in whatever order its BLAS adds.
MOST_RANK, MOST_BASIS = 128, 1023
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class LowRank:
    """Stands for `codes @ basis * scales`, which `np.asarray` works out."""

    codes: np.ndarray  # int8 [word, rank]
    basis: np.ndarray  # int16 [rank, column]
    scales: np.ndarray  # float32, in the shape of one word's row

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.codes), *self.scales.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        table = np.empty(self.shape, dtype or np.float32)
        self.expand_into(table)
        return table

    def expand_into(self, table: np.ndarray) -> None:
        basis = self.basis.astype(np.float32)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            rows = self.codes[part].astype(np.float32) @ basis
            rows *= self.scales.ravel()
            if table.dtype == np.int8:
                rows.round(out=rows).clip(-127, 127, out=rows)
            table[part] = rows.reshape(-1, *self.scales.shape)
