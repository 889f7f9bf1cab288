import msgspec
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.scoring.bulk_json import column, encode_rows, lists


class Item(msgspec.Struct):
    text: str
    weight: float


class Row(msgspec.Struct):
    number: int
    items: list[Item]
    anything: object
    constant: str = "\0\1\n%c"


weights = st.integers(-(10**12), 10**12).map(lambda number: number / 10_000)
items = st.lists(st.builds(Item, st.text(), weights), max_size=3)
anything = st.none() | st.booleans() | st.floats() | st.lists(st.text(), max_size=2)
rows = st.lists(st.builds(Row, st.integers(-(2**63), 2**63 - 1), items, anything), max_size=5)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(rows)
def test_columns_give_the_very_bytes_that_msgspec_gives_row_by_row(rows):
    flat = [item for row in rows for item in row.items]
    item_columns = Item(
        column([item.text for item in flat]), column(np.array([item.weight for item in flat]))
    )
    shape = Row(
        column(np.array([row.number for row in rows], np.int64)),
        lists(item_columns, np.array([len(row.items) for row in rows], np.int64)),
        column([row.anything for row in rows]),
    )
    assert encode_rows(shape) == [msgspec.json.encode(row) for row in rows]
