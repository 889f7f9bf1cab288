"""Made-up sentences, model-written and model-labelled, of kinds that real reviews show too seldom.

A language's file has slots (`<kin> = son|daughter`), and then patterns under headings of label
codes (`[S]`). A pattern has slots and choices (`{caught fire|exploded}`). Under a heading that
names no theme, the themes are not known, and their targets are NaN.
"""

import re
from pathlib import Path

import numpy as np

from fervor.labels import THEMES
from training.themes.labels import sections, targets

_FOLDER = Path(__file__).with_name("patterns")
_SLOT, _CHOICE = re.compile(r"<\w+>"), re.compile(r"\{([^{}]*)\}")


def examples(language: str, count: int, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
    """Sentences, and their [sentence, tag] targets. Varied patterns are drawn more often."""
    slots, patterns = _read(language)

    def choose(choices: str) -> str:
        each = choices.split("|")
        return each[rng.integers(len(each))]

    def fill(pattern: str) -> str:
        while "{" in pattern or "<" in pattern:
            pattern = _CHOICE.sub(lambda choice: choose(choice[1]), pattern)
            pattern = _SLOT.sub(lambda slot: choose(slots[slot[0]]), pattern)
        return pattern[0].upper() + pattern[1:]

    weights = np.array([pattern.count("|") + 2 for pattern, _ in patterns])
    drawn = rng.choice(len(patterns), count, p=weights / weights.sum())
    each = np.array([_targets(codes) for _, codes in patterns])
    return [fill(patterns[at][0]) for at in drawn], each[drawn]


def vocabulary(language: str) -> list[str]:
    """Texts with every word of the examples, which a model must know however rare they are."""
    slots, patterns = _read(language)
    texts = [*slots.values(), *(pattern for pattern, _ in patterns)]
    return [re.sub(r"<\w+>|[{|}]", " ", text) for text in texts]


def _read(language: str) -> tuple[dict[str, str], list[tuple[str, str]]]:
    head, groups = sections(_FOLDER / f"{language}.txt")
    slots = dict(line.split(" = ") for line in head.strip().splitlines())
    return slots, [(line, codes) for codes, lines in groups for line in lines.strip().splitlines()]


def _targets(codes: str) -> np.ndarray:
    known = targets(codes)
    if codes == codes.upper():
        known[: len(THEMES)] = np.nan
    return known
