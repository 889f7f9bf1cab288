"""Ratings and times as people write them, in a file's cell or a message's field."""

import functools
import re
from datetime import UTC, datetime

from dateutil import parser

NUMBER = r"\d{1,4}(?:[.,]\d{1,20})?"
RATING = re.compile(
    rf"(?:\D{{0,20}}\s)?(-?{NUMBER})"  # "Rated 4"
    rf"(?:\s*(?:[^\W\d]+\s+)?(?:/|out\s+of|of|von|sur|de|su|van)\s*({NUMBER}))?"  # "4 stars of 5"
    r"(?:[^\d.,/-]\D*|\.)?",  # "3 stars: Average"
    re.IGNORECASE,
)
# Not after a digit or colon, which would be the middle of a year-first date or of a clock time.
DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[./-](\d\d?)[./-](?:\d{4}|\d\d)(?!\d)")
LONGEST = 100
ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONES |= {"BST": 1, "CET": 1, "CEST": 2}


@functools.lru_cache(maxsize=1024)
def _written_rating(text: str) -> tuple[float, float | None] | None:
    if "★" in text and not text.strip("★☆"):
        return text.count("★"), len(text) if "☆" in text else None
    if re.fullmatch(r"\d(?:\.\d+)?[eE][+-]?0*[0-2]", text):  # 4.5e+00, as numpy saves it
        return float(text), None
    if not (match := RATING.fullmatch(text)):
        return None
    number, scale = (part and float(part.replace(",", ".")) for part in match.groups())
    return float(number), scale or None


def parse_rating(value: object) -> tuple[float, float | None] | None:
    """The number in 4, "4,0" or "4 stars", and the scale if it is stated, as in "4/5"."""
    if isinstance(value, str):
        return _written_rating(value.strip()) if len(value) <= LONGEST else None
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e6:
        return float(value), None
    return None


def stars(value: object, scale: float = 5) -> float | None:
    """A rating as stars out of five. None if it is unreadable, off its scale, or 0 (unrated)."""
    if not (rating := parse_rating(value)):
        return None
    number, scale = rating[0], rating[1] or scale
    if not 0 < number <= scale:
        return None
    if scale == 5:
        return number
    if number <= 1 or number == scale:  # the ends, even of a scale of two
        return 5.0 if number == scale else 1.0
    return (number - 0.5) * 5 // scale + 1


def parse_time(value: object, day_first: bool | None = None) -> datetime | None:
    """A time with its zone, UTC if none is stated. None if it is unreadable or ambiguous."""
    try:
        if isinstance(value, str) and len(value) <= LONGEST:
            time = _written_time(value.strip(), day_first)
            return time if time.tzinfo else datetime.combine(time, time.time(), UTC)
        if isinstance(value, int | float):
            return _since_epoch(value)
    except (ValueError, ArithmeticError):
        pass
    return None


def _since_epoch(number: float) -> datetime:
    """Seconds, or milli-, micro- or nanoseconds: whichever falls between 1973 and 5138."""
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e11:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(number)


def _written_time(text: str, day_first: bool | None) -> datetime:
    if len(text) > 8 and text.replace(".", "", 1).isdigit():
        return _since_epoch(float(text))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if match := DAY_AND_MONTH.search(text):
        first, second = map(int, match.groups())
        if day_first is None and first != second and max(first, second) <= 12:
            raise ValueError(text)
    elif not re.search(r"\d{4}|\d[ -][^\W\d]{3}[ -]\d\d", text):
        raise ValueError(text)  # "3 months ago": the parser would make up the rest
    return parser.parse(
        re.sub(r"(GMT|UTC)(?=[+-])", "", text),  # else the sign is reversed, as in POSIX
        default=datetime(1970, 1, 1),
        dayfirst=bool(match and day_first),
        fuzzy=True,  # "Reviewed in India on 3 March 2024"
        tzinfos=lambda name, offset: ZONES.get(name, 0) * 3600 if offset is None else offset,
    )
