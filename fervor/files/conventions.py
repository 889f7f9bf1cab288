"""What only a whole column can settle: the scale of its ratings, and the order of its dates."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fervor.errors import FervorError
from fervor.files.columns import SPREADSHEET_DAY
from fervor.files.dates import DAY_AND_MONTH, day_comes_first, parse_time
from fervor.files.layout import Layout, Tell
from fervor.files.table import each_distinct, to_list
from fervor.files.values import parse_rating

SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
TIME = pa.timestamp("us", "UTC")
STRAYS = 0.01  # the share of ratings that may be off their scale, as slips
Rating = tuple[float, float]  # a number from 1, and its scale


class Scale(NamedTuple):
    top: float  # of the ratings that state none
    zero_is_lowest: bool | None

    def read(self, cell: str | None) -> Rating | None:
        if not (rating := parse_rating(cell)):
            return None
        number, top = rating[0], rating[1] or self.top
        if not 0 <= number <= top:
            return None
        if self.zero_is_lowest and top % 5:  # 0 to 4 is 1 to 5
            return number + 1, top + 1
        lowest = top != 5 if self.zero_is_lowest is None else self.zero_is_lowest
        return (number or 1, top) if number or lowest else None


def find_scale(columns: Iterable[pa.Array], layout: Layout, tell: Tell) -> Scale:
    """A cell's own scale ("4/5") comes first, then the layout's, then what the numbers show."""
    counts: Counter[tuple[float, float | None]] = Counter()
    for cells in columns:
        for entry in pc.value_counts(cells).to_pylist():
            if rating := parse_rating(entry["values"]):
                counts[rating] += entry["counts"]
    stated = {top for _, top in counts if top}
    bare = Counter({number: count for (number, top), count in counts.items() if not top})
    top = layout.scale or (stated.pop() if len(stated) == 1 else _usual_top(bare))
    if top is None or not _within(bare, top):
        raise FervorError(
            f"The ratings run from {min(bare):g} to {max(bare):g}, so their scale is unclear. "
            f"Give the highest possible rating, as in {layout.spell(scale=10)}."
        )
    if layout.zero_is_lowest is not None:
        return Scale(top, layout.zero_is_lowest)
    if top == 5 and not layout.scale and bare[0] > max(bare[1], 10):
        raise FervorError(
            f"{bare[0]:,} ratings are 0, which may be the worst or no rating at all. Give "
            f"{layout.spell(zero_is_lowest=True)} or {layout.spell(zero_is_lowest=False)}."
        )
    from_zero = top != 5 and any(number == 0 for number, _ in counts)
    if top != 5:
        tell(f"Ratings run from {0 if from_zero else 1} to {top:g}.")
    return Scale(top, from_zero or None)


def _usual_top(numbers: Counter[float]) -> float | None:
    high = max(numbers, default=5)
    if high == 4 and numbers[0]:
        return 4
    if _within(numbers, 5) and (high > 1 or min(numbers) == 1):  # not 0 and 1, nor shares
        return 5
    return 10 if numbers[10] and any(5 < number < 10 for number in numbers) else None


def _within(numbers: Counter[float], top: float) -> bool:
    off = sum(count for number, count in numbers.items() if not 0 <= number <= top)
    return off <= STRAYS * numbers.total()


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
    for kind in (TIME, pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            cells.drop_null()[:1].cast(kind)  # as a cast that fails is slow on many cells
            times = cells.cast(kind).cast(TIME)
            years = pc.min_max(cells).as_py()
            if not years["min"] or "0002" < years["min"] <= years["max"] < "9999":
                return times
    return each_distinct(cells, lambda cell: _time(cell, day_first), TIME)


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
