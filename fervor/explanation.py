"""Why a text scored as it did."""

from typing import Literal

import msgspec


class Phrase(msgspec.Struct, gc=False):
    """`text` is `field[start:end]`, in characters. `weight` is how far it leans to the end."""

    text: str
    start: int
    end: int
    weight: float
    field: Literal["text", "title"] = "text"


class Features(msgspec.Struct, gc=False):
    """The 12 lexicon features of the 2019 paper. A proportion is of the text's words."""

    very_negative_count: int
    not_very_negative_count: int
    negation_count: int
    uppercase_count: int
    elongation_count: int
    intensifier_count: int
    very_negative_proportion: float
    not_very_negative_proportion: float
    negation_proportion: float
    uppercase_proportion: float
    elongation_proportion: float
    intensifier_proportion: float


class Explanation(msgspec.Struct, gc=False):
    """`evidence` is for the label, or for `neither` the likelier end, heaviest phrase first."""

    evidence: list[Phrase]
    features: Features
