"""The oracle is msgspec, given a row at a time."""

import msgspec
import numpy as np
import pytest

from stream_app.messages.columns import column, encode, encode_lists

TEXTS = ["", "plain", 'a "quote", a \\ and\na line', "\0\x1f", "Café 東京 😀", None, "x" * 5000]


@pytest.mark.parametrize("count", [0, 1, 300])
def test_rows_are_the_bytes_that_msgspec_writes(count):
    chance = np.random.default_rng(count)
    numbers = chance.integers(-(2**63), 2**63, count) >> chance.integers(0, 64, count)
    shares = chance.integers(-(10**9), 10**9, count) // 10 ** chance.integers(0, 10, count) / 10**4
    picks, sizes = chance.integers(len(TEXTS), size=count), chance.integers(4, size=count)
    items = np.arange(sizes.sum())

    def shape(number, share, text, inner):
        return {"n": number, "fixed": ["a\0b", 1.5], "deep": {"s": share, "t": text}, "i": inner}

    columns = shape(numbers, shares, column(TEXTS)[picks], encode_lists({"at": items}, sizes))
    lists = [[{"at": at} for at in own.tolist()] for own in np.split(items, sizes.cumsum())]
    rows = map(shape, numbers.tolist(), shares.tolist(), [TEXTS[n] for n in picks], lists)
    assert encode(columns, count).values() == list(map(msgspec.json.encode, rows))


def test_numbers_at_the_edges():
    integers = np.array([0, -1, 9, 10, 2**63 - 1, -(2**63)])
    assert encode(integers, 6).values() == [str(n).encode() for n in integers]
    floats = np.array([0, 1, -0.5, 0.0001, 100, 0.12345678])
    assert encode(floats, 6).values() == b"0.0 1.0 -0.5 0.0001 100.0 0.1235".split()
