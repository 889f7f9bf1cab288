"""Texts as the kernel takes them: one buffer of UTF-8, and where each text starts in it."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from fervor.texts import as_strings


def pack(texts: Sequence[str]) -> tuple[bytes, np.ndarray]:
    """A missing text is empty."""
    try:
        if len(texts) == 1:  # for one short text, the general way costs as much as the kernel
            data = str.encode(texts[0], "utf-8", "surrogatepass")
            return data, np.array((0, len(data)), np.int64)
        encoded = [str.encode(text, "utf-8", "surrogatepass") for text in texts]
    except TypeError:
        return pack(as_strings(list(texts)))
    offsets = accumulate(map(len, encoded), initial=0)
    return b"".join(encoded), np.fromiter(offsets, np.int64, len(encoded) + 1)
