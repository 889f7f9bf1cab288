"""Texts as the kernel takes them: one buffer of UTF-8, and where each text starts in it."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np


def pack(texts: Sequence[str]) -> tuple[bytes, np.ndarray]:
    try:
        if len(texts) == 1:  # for one short text, the general way costs as much as the kernel
            data = str.encode(texts[0], "utf-8", "surrogatepass")
            return data, np.array((0, len(data)), np.int64)
        encoded = [str.encode(text, "utf-8", "surrogatepass") for text in texts]
    except TypeError:
        odd = next(text for text in texts if not isinstance(text, str))
        raise TypeError(
            f'Each text must be a str, and one is a {type(odd).__name__}. Give "" for none.'
        ) from None
    offsets = accumulate(map(len, encoded), initial=0)
    return b"".join(encoded), np.fromiter(offsets, np.int64, len(encoded) + 1)
