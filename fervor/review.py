"""A review, as it travels from a file or a message to an alert."""

import functools
import re
import unicodedata

import msgspec

MAX_CHARACTERS = 100_000
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]")


class Review(msgspec.Struct, omit_defaults=True, gc=False):
    text: str
    id: str | None = None
    title: str | None = None
    brand: str | None = None
    time: str | None = None  # ISO 8601
    rating: float | None = None  # stars out of five; never a feature
    url: str | None = None


def full_text(title: str | None, text: str) -> str:
    """What the model reads: the title as a first sentence, then the text."""
    if not title:
        return text
    if not text:
        return title
    return f"{title}{after_title(title)}{text}"


def after_title(title: str) -> str:
    return " " if title[-1] in ".!?" else ". "


@functools.lru_cache(16_384)
def brand_key(name: str | None) -> str:
    """The same for each spelling of a brand. State is stored under it, so it must not change."""
    folded = unicodedata.normalize("NFKD", name or "").casefold().replace("’", "'")
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", folded)).split())[:256]
