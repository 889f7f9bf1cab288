"""The reviews that a report quotes, and how it asks for them."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from fervor.explanation import Phrase
from fervor.review import Review


class Quote(msgspec.Struct):
    review: Review
    themes: Sequence[str]
    urgent: Sequence[str]
    phrases: Sequence[Phrase]  # to mark: the evidence, or the sentence that made it urgent


class Quotes(Protocol):
    """Days count from 1970 in UTC, and are those of the reviews' own times."""

    def examples(
        self, brand: str, label: str, theme: str | None, days: range, most: int
    ) -> list[Quote]:
        """The most probable first. The brand may have other spellings."""

    def urgent(self, days: range | None, most: int) -> tuple[int, list[Quote]]:
        """How many there are in these days, or in all, and the latest of them, newest first."""
