"""What only a whole column can settle: the scale of its ratings, and the order of its dates."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from fervor.errors import FervorError
from fervor.files.columns import SPREADSHEET_DAY
from fervor.files.values import DAY_AND_MONTH, parse_rating, parse_time

SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
Rating = tuple[float, float]  # a number and its scale


def read_ratings(
    cells: list[str | None], scales: list[str | None], given: int | None
) -> list[Rating | None]:
    """A cell's own scale ("4/5") comes first, then `given`, then the file's `scale` column."""
    pairs = list(zip(cells, scales, strict=True))
    stated = {}
    for cell, beside in set(pairs):
        if rating := parse_rating(cell):
            stated[cell, beside] = rating[0], rating[1] or given or _number(beside)
    usual = _usual_scale(
        {number for number, scale in stated.values() if not scale}, stated.values()
    )
    ratings = {pair: (number, scale or usual) for pair, (number, scale) in stated.items()}
    for number, scale in ratings.values():
        if not 0 <= number <= scale:
            raise FervorError(
                f"The rating {number:g} is off a scale of 1 to {scale:g}. See --scale."
            )
    rated = {pair: rating for pair, rating in ratings.items() if rating[0]}  # 0 stands for unrated
    return [rated.get(pair) for pair in pairs]


def _number(cell: str | None) -> float | None:
    return rating[0] if (rating := parse_rating(cell)) else None


def _usual_scale(numbers: set[float], others: Iterable[tuple[float, float | None]]) -> float:
    """The scale of the `numbers` that come without one."""
    stated = {scale for _, scale in others if scale}
    if len(stated) == 1:
        return stated.pop()
    low, high = min(numbers, default=1), max(numbers, default=1)
    if low >= 0 and high <= 5 and (low >= 1 or high > 1):  # not 0 and 1, nor shares
        return 5
    if low >= 0 and high == 10 and any(5 < number < 10 for number in numbers):
        return 10
    raise FervorError(
        f"The ratings run from {low:g} to {high:g}, so their scale is unclear. "
        "Give the highest possible rating with --scale N."
    )


def read_times(cells: list[str | None], day_first: bool | None) -> list[datetime | None]:
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    if day_first is None:
        day_first = _day_first(distinct)
    times = {cell: _time(cell, day_first) for cell in distinct}
    return [times[cell] if cell else None for cell in cells]


def _time(cell: str, day_first: bool) -> datetime | None:
    if SPREADSHEET_DAY.fullmatch(cell.strip()):
        return SPREADSHEET_EPOCH + timedelta(seconds=round(float(cell) * 86_400))
    return parse_time(cell, day_first)


def _day_first(cells: list[str]) -> bool:
    """One date such as 31/01/2024 settles it for all."""
    orders, doubtful = set(), None
    for cell in cells:
        if match := DAY_AND_MONTH.search(cell):
            first, second = map(int, match.groups())
            if max(first, second) > 12:
                orders.add(first > second)
            elif first != second:
                doubtful = doubtful or cell
    if doubtful and len(orders) != 1:
        raise FervorError(
            f"The date {doubtful!r} can be read in two ways. Give --day-first or --month-first."
        )
    return orders == {True}
