"""A column of times: the order of its days and months, and its cells as timestamps."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from fervor.errors import FervorError
from fervor.files.columns import SPREADSHEET_DAY
from fervor.files.dates import DAY_AND_MONTH, day_comes_first, parse_time
from fervor.files.layout import Layout
from fervor.files.table import each_distinct, to_list

SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
TIME = pa.timestamp("us", "UTC")
REAL = range(*(int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (2, 9999)))


def find_day_first(columns: Iterable[pa.Array], layout: Layout) -> bool | None:
    """One date such as 31/01/2024 settles it for all."""
    if layout.day_first is not None:
        return layout.day_first
    orders, doubtful = set(), None
    for cell in (cell for cells in columns for cell in day_and_month_dates(cells)):
        orders.add(order := day_comes_first(cell))
        if order is None and parse_time(cell, True) != parse_time(cell, False):
            doubtful = doubtful or cell
    orders.discard(None)
    if doubtful and len(orders) != 1:
        raise FervorError(
            f"The date {doubtful!r} can be read in two ways. "
            f"Give {layout.spell(day_first=True)} or {layout.spell(day_first=False)}."
        )
    return orders.pop() if len(orders) == 1 else None


def day_and_month_dates(cells: pa.Array) -> list[str]:
    """The distinct dates among `cells` that need an order."""
    found = pc.extract_regex(cells, r"(?:^|[^\d:./-])(?P<date>\d\d?[./-] ?\d\d?[./-] ?\d{2,4})")
    return [date for date in to_list(found.field(0).unique()) if DAY_AND_MONTH.match(date or "")]


def read_times(cells: pa.Array, day_first: bool | None) -> pa.Array:
    """Arrow reads a column that is all ISO 8601. Of any other, each distinct cell is read once."""
    for kind in (TIME, pa.timestamp("us"), pa.timestamp("ns", "UTC"), pa.timestamp("ns")):
        with suppress(pa.ArrowInvalid):
            cells.drop_null()[:1].cast(kind)  # as a cast that fails is slow on many cells
            if times := in_utc(cells.cast(kind)):
                return times
    return each_distinct(cells, lambda cell: _time(cell, day_first), TIME)


def in_utc(timestamps: pa.Array) -> pa.Array | None:
    """None if any is in the year 1 or 9999, which programs write for "never", or beyond."""
    seconds = timestamps.cast(pa.timestamp("s", timestamps.type.tz), safe=False).cast(pa.int64())
    ends = pc.min_max(seconds).as_py().values()
    return timestamps.cast(TIME, safe=False) if all((end or 0) in REAL for end in ends) else None


def _time(cell: str, day_first: bool | None) -> datetime | None:
    if SPREADSHEET_DAY.fullmatch(cell):
        return SPREADSHEET_EPOCH + timedelta(seconds=round(float(cell) * 86_400))
    return parse_time(cell, day_first)


def iso_times(times: pa.Array) -> pa.Array:
    """As `datetime.isoformat` writes them."""
    text = times.cast(pa.timestamp("us")).cast(pa.string())
    text = pc.if_else(
        pc.ends_with(text, ".000000"), pc.binary_replace_slice(text, 19, 26, ""), text
    )
    return pc.binary_join_element_wise(pc.binary_replace_slice(text, 10, 11, "T"), "+00:00", "")
