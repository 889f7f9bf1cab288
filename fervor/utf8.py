"""Texts as the kernel takes them: one buffer of UTF-8, and where each text starts in it."""

from collections.abc import Iterable

import numpy as np


def pack(texts: Iterable[str]) -> tuple[bytes, np.ndarray]:
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.fromiter(map(len, encoded), np.int64, len(encoded)).cumsum(out=offsets[1:])
    return b"".join(encoded), offsets
