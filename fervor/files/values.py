"""Ratings as people write them, in a file's cell or a message's field."""

import functools
import re

NUMBER = r"\d{1,4}(?:[.,]\d{1,20})?"
RATING = re.compile(
    rf"(?:\D{{0,20}}[\s_:★星])?(-?{NUMBER})"  # "Rated 4"
    rf"(?:\s*(?:[^\W\d]+\s+)?(?:/|out\s+of|of|von|sur|de|su|van)\s*({NUMBER}))?"  # "4 stars of 5"
    r"(?:[^\d.,/-]\D*|\.|-stars?)?",  # "3 stars: Average"
    re.IGNORECASE,
)
# A rating and its scale in any language and either order, as in "5つ星のうち4.0".
TWO_NUMBERS = re.compile(rf"[^\d-]{{0,20}}({NUMBER})\s?[^\W\d]\D{{0,20}}({NUMBER})\D{{0,20}}")
WORDS = ("zero", "one", "two", "three", "four", "five")
WORD = re.compile(rf"(?<![a-z])({'|'.join(WORDS)})(?![a-z])", re.IGNORECASE | re.ASCII)
LONGEST = 100


@functools.lru_cache(maxsize=1024)
def _written_rating(text: str) -> tuple[float, float | None] | None:
    marks = re.sub("[⭐*]", "★", re.sub("[\ufe0f ]", "", text))
    if "★" in marks and not marks.strip("★☆"):
        return marks.count("★"), len(marks) if "☆" in marks else None
    if re.fullmatch(r"\d(?:\.\d+)?[eE][+-]?0*[0-2]", text):  # 4.5e+00, as numpy saves it
        return float(text), None
    if len(text.split()) <= 5 and not re.search(r"\d", text):
        text = WORD.sub(lambda word: str(WORDS.index(word[0].casefold())), text)
    if match := RATING.fullmatch(text):
        return _float(match[1]), _float(match[2] or "0") or None
    if match := TWO_NUMBERS.fullmatch(text):
        number, scale = sorted(map(_float, match.groups()))
        return (number, scale) if scale in (5, 10, 100) else None
    return None


def _float(number: str) -> float:
    return float(number.replace(",", "."))


def parse_rating(value: object) -> tuple[float, float | None] | None:
    """The number in 4, "4,0" or "four stars", and the scale if it is stated, as in "4/5"."""
    if isinstance(value, str):
        return _written_rating(value.strip()) if len(value) <= LONGEST else None
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e6:
        return float(value), None
    return None


def stars(value: object, scale: float = 5) -> float | None:
    """A rating as stars out of five. None if it is unreadable, off its scale, or 0 of 5."""
    if not (rating := parse_rating(value)):
        return None
    number, scale = rating[0], rating[1] or scale
    if not 0 <= number <= scale:
        return None
    if scale == 5:
        return number or None  # shops write 0 stars for unrated
    if number <= 1 or number == scale:  # the ends, even of a scale of two
        return 5.0 if number == scale else 1.0
    return (number - 0.5) * 5 // scale + 1
