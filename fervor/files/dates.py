"""Times as people write them, in a file's cell or a message's field. Right, or None."""

import functools
import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

LONGEST = 100
# Not Croatian, whose October is spelt as the Polish November.
LANGUAGES = "en de de_AT fr fr_CA es es_PE it pt nl sv da nb fi pl cs sk ro hu tr el ru uk bg id"
# Hours east of UTC. IST, which three countries use, is left out on purpose.
ZONES = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MEZ": 1, "CEST": 2},
    **{"MESZ": 2, "EET": 2, "SAST": 2, "EEST": 3, "MSK": 3, "WIB": 7, "HKT": 8, "SGT": 8},
    **{"AWST": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3},
    **{"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8},
}

DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|º)?"
MONTH = r"(?P<month>[^\W\d_]{3,})"
YEAR = r"(?P<year>\d{4}|\d\d(?!:| ?[ap]m))(?!\d)"
# Not after a digit or colon, which would be the middle of a year-first date or of a clock time.
DAY_AND_MONTH = re.compile(rf"(?<![\d:./-])(?P<day>\d\d?)(\. ?|[/-])(?P<month>\d\d?)\2{YEAR}")
DATES = [
    re.compile(rf"(?<!\d)(?P<year>\d{{4}})[-/.年년] ?(?P<month>\d\d?|\w{{3,}}?)[-/.月월 ] ?{DAY}"),
    DAY_AND_MONTH,
    re.compile(rf"(?<![\d:]){DAY}\W*(?:(?:of|de)\W)?{MONTH}\W*(?:del? )?{YEAR}", re.IGNORECASE),
    re.compile(rf"{MONTH}\W*{DAY}\W+{YEAR}", re.IGNORECASE),
]
YEAR_AFTER_CLOCK = re.compile(r"(?<=\d)( \d\d:\d\d\S*(?: \S+)?)( \d{4})$")  # as `date` prints it
# Any words may lead up to a clock time. What follows it might be a zone, so it must be known.
CLOCK = re.compile(
    r"\D*?(?:(?P<half_first>\bpm|午[前後]|[上下]午|오[전후]) ?)?(?P<hour>\d\d?)"
    r"(?:(?:[:.]| ?h ?)(?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?|(?= ?[ap]\.?m))"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?|(?:uhr|uur|hrs|hs|h)\b)? ?"
    r"(?:(?:GMT|UTC)? ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?\D*"
    r"|[(\[]?(?P<zone>[a-z][a-z/_]*?)??\W*(?:\bon\W*)?)",
    re.IGNORECASE,
)


def parse_time(value: object, day_first: bool | None = None) -> datetime | None:
    """A time with its zone, UTC if none is stated. None if it is unreadable or ambiguous."""
    try:
        if isinstance(value, str) and len(value) <= LONGEST:
            found = _written(value.strip(), day_first)
            if not 1 < found.year < 9999:  # what programs write for "never"
                return None
            return found if found.tzinfo else datetime.combine(found, found.time(), UTC)
        if isinstance(value, int | float):
            return _since_epoch(value)
    except (ValueError, ArithmeticError, LookupError, OSError):
        pass
    return None


def day_comes_first(text: str) -> bool | None:
    """What a date such as 31/01/2024 shows of the order. None if it shows nothing."""
    if (match := DAY_AND_MONTH.search(text)) and max(int(match[1]), int(match[3])) > 12:
        return int(match[1]) > 12
    return None


def _since_epoch(number: float) -> datetime:
    """Seconds, or milli-, micro- or nanoseconds: whichever falls between 1979 and 2099."""
    for per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= number / per_second < 4.1e9:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(number)


def _written(text: str, day_first: bool | None) -> datetime:
    if len(text) > 8 and text.replace(".", "", 1).isdigit():
        if len(text) in (12, 14) and text.startswith("20") and text.isdigit():
            return datetime.fromisoformat(f"{text[:8]}T{text[8:]}")
        return _since_epoch(float(text))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = YEAR_AFTER_CLOCK.sub(r"\2\1", " ".join(unicodedata.normalize("NFC", text).split()))
    for pattern in DATES:
        if match := pattern.search(text):
            rest = f"{text[: match.start()]} {text[match.end() :]}".strip()
            return datetime.combine(_date(match, day_first), _clock(rest))
    raise ValueError(text)


def _date(match: re.Match[str], day_first: bool | None) -> date:
    year, day, name = int(match["year"]), int(match["day"]), match["month"]
    month = int(name) if name.isdigit() else _month(name)
    if match.re is DAY_AND_MONTH and day != month:
        order = day > 12 if max(day, month) > 12 else day_first
        if order is None:
            raise ValueError(match[0])
        day, month = (day, month) if order else (month, day)
    return date(year if year > 99 else year + (2000 if year < 70 else 1900), month, day)


@functools.lru_cache(1024)
def _month(name: str) -> int:
    for language in LANGUAGES.split():
        if month := month_names(language).get(_bare(name)):
            return month
    raise ValueError(name)


@functools.cache
def month_names(language: str) -> dict[str, int]:
    from babel.dates import get_month_names  # most files and streams name no month

    return {"mrz": 3} | {  # as Excel and Java shorten März
        _bare(name): month
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for month, name in get_month_names(width, context, language).items()
    }


def _bare(name: str) -> str:
    """Without case, accents or a full stop."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", name.casefold())))


@functools.lru_cache(4096)
def _clock(text: str) -> time:
    """`text` is all that stands around the date, such as "Reviewed in India on"."""
    if not re.search(r"\d", text):
        return time()
    if not (match := CLOCK.fullmatch(text)):
        raise ValueError(text)
    hour = int(match["hour"])
    if (half := match["half"] or match["half_first"]) and hour <= 12:
        hour = hour % 12 + 12 * (half.lower() in ("p", "pm", "午後", "下午", "오후"))
    second, _, fraction = (match["second"] or "0").replace(",", ".").partition(".")
    micros = int(fraction[:6].ljust(6, "0"))
    return time(hour, int(match["minute"] or 0), int(second), micros, _zone(match))


def _zone(clock: re.Match[str]) -> tzinfo:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(-offset if clock["sign"] == "-" else offset)
    name = clock["zone"] or "UTC"
    return ZoneInfo(name) if "/" in name else timezone(timedelta(hours=ZONES[name.upper()]))
