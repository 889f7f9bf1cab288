"""Model-made labels of public reviews, kept by corpus and line, as the texts are not ours.

In `labels.txt`, a heading names a corpus and how its reviews were drawn. `17:sw?` under it says
that line 17, from 0, is about service, and that waiting is a toss-up. `17.2:-` says that its
sentence 2, from 0, has no tag.
"""

import gzip
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FILE = Path(__file__).with_suffix(".txt")
CODES = "sqdwbpoacSAFL"  # in the order of `fervor.labels.TAGS`
TOSS_UP = 0.5
HELD_OUT = "held-out"  # the stratum that is never trained on
SENTENCES = "sentences"  # the stratum of single sentences
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])\s+")


class Labelled(NamedTuple):
    text: str
    targets: np.ndarray  # [tag]
    corpus: Path
    stratum: str


def labelled_reviews(data: Path) -> Iterator[Labelled]:
    """`data` is the folder of public corpora."""
    _, groups = sections(FILE)
    read = cache(read_corpus)
    for heading, entries in groups:
        name, stratum = heading.split()
        corpus = data / f"{name}.jsonl.gz"
        for place, codes in (entry.split(":") for entry in entries.split()):
            line, _, sentence = place.partition(".")
            text = read(corpus)[int(line)]["text"]
            text = sentences(text)[int(sentence)] if sentence else text
            yield Labelled(text, targets(codes), corpus, stratum)


def sentences(text: str) -> list[str]:
    """The labels are stored by these, so a change here needs new labels."""
    return _BETWEEN_SENTENCES.split(text.strip())


def targets(codes: str) -> np.ndarray:
    """[tag]: 1, 0 or TOSS_UP."""
    return np.array([TOSS_UP if f"{c}?" in codes else c in codes for c in CODES], np.float32)


def language_of(corpus: Path) -> str:
    return corpus.name[:2] if corpus.parent.name == "other-languages" else "en"


def read_corpus(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return list(map(json.loads, lines))


def sections(path: Path) -> tuple[str, list[tuple[str, str]]]:
    """What comes before the first `[heading]`, and each heading with what is under it."""
    head, *parts = re.split(r"^\[(.+)\]\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return head, list(zip(parts[::2], parts[1::2], strict=True))
