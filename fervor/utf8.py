"""Texts as the kernel takes them: one buffer of UTF-8, and where each text starts in it."""

import functools
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from fervor.texts import as_strings


def pack(texts: Sequence[str]) -> tuple[bytes, np.ndarray]:
    """A missing text is empty."""
    try:
        if len(texts) == 1:  # for one short text, the general way costs as much as the kernel
            data = str.encode(texts[0])
            return data, _offsets_of_one(len(data))
        encoded = list(map(str.encode, texts))
    except (TypeError, UnicodeEncodeError):
        encoded = [text.encode(errors="surrogatepass") for text in as_strings(list(texts))]
    offsets = accumulate(map(len, encoded), initial=0)
    return b"".join(encoded), np.fromiter(offsets, np.int64, len(encoded) + 1)


@functools.lru_cache(4096)
def _offsets_of_one(size: int) -> np.ndarray:
    return np.array((0, size), np.int64)
