"""What a user can say about a file. Whatever is left unsaid is found from the file."""

from collections.abc import Callable
from dataclasses import dataclass

ROLES = ("text", "title", "rating", "brand", "time", "id", "url")

# Takes what the reader found out about a file, for the user to check.
Tell = Callable[[str], None]


@dataclass(frozen=True)
class Layout:
    """A column is given by its name, or by its number from 1. "none" does without it."""

    text_column: str | None = None
    title_column: str | None = None
    rating_column: str | None = None
    brand_column: str | None = None
    time_column: str | None = None
    id_column: str | None = None
    url_column: str | None = None
    no_header: bool = False
    separator: str | None = None  # a character, "tab", or "none" for one review a line
    scale: int | None = None
    day_first: bool | None = None
    sheet: str | None = None
    encoding: str | None = None

    def column(self, role: str) -> str | None:
        return getattr(self, f"{role}_column")


def tell_nobody(message: str) -> None:
    pass
