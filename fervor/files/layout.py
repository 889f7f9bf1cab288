"""What a user can say about a file. Whatever is left unsaid is found from the file."""

from collections.abc import Callable
from dataclasses import dataclass

ROLES = ("text", "title", "rating", "brand", "time", "id", "url")

# Takes what the reader found out about a file, for the user to check.
Tell = Callable[[str], None]


@dataclass(frozen=True)
class Layout:
    """A column is given by its name, or by its number from 1. "none" does without it."""

    text_column: str | tuple[str, ...] | None = None  # several are joined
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
    zero_is_lowest: bool | None = None  # or else a rating of 0 stands for unrated
    brand: str | None = None  # of the reviews that name none

    def columns(self, role: str) -> tuple[str, ...]:
        given = getattr(self, f"{role}_column")
        return (given,) if isinstance(given, str) else tuple(given or ())

    def spell(self, **options: object) -> str:
        """How the user would give these options, for a message. A command spells them as flags."""
        return ", ".join(f"{name}={value!r}" for name, value in options.items())


def tell_nobody(message: str) -> None:
    pass
