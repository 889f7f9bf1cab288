"""What every benchmark shares: real reviews, the fastText peer, and a line of results."""

import functools
import gzip
import itertools
import json
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LENGTHS = {"short": (50, 150), "medium": (300, 700), "long": (1000, 4000)}  # bytes


@dataclass(frozen=True)
class Line:
    """One figure, beside its peer's from the same run where it has one."""

    name: str
    unit: str
    ours: float
    peer: float | None = None
    target: str = ""


def corpus(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path) as lines:
        yield from map(json.loads, lines)


def stars(review: dict[str, Any]) -> int:
    return review["rating"] if review["scale"] == 5 else (review["rating"] + 1) // 2


def reviews(length: str, count: int, folder: str = "test") -> list[dict[str, Any]]:
    """Test reviews of a length, as their JSON objects, shuffled, and repeated to fill `count`."""
    return list(itertools.islice(itertools.cycle(_of_length(length, folder)), count))


def mixed_reviews(length: str, count: int) -> list[dict[str, Any]]:
    """A fifth in English, and the rest in German, Spanish, French and Italian."""
    english = reviews(length, count // 5)
    mixed = english + reviews(length, count - len(english), "other-languages")
    random.Random(0).shuffle(mixed)
    return mixed


@functools.cache
def _of_length(length: str, folder: str) -> list[dict[str, Any]]:
    least, most = LENGTHS[length]
    files = sorted(DATA.glob(f"{folder}/*.jsonl.gz"))
    every = (review for file in files for review in itertools.islice(corpus(file), 5000))
    chosen = [review for review in every if least <= len(review["text"].encode()) <= most]
    random.Random(0).shuffle(chosen)
    return chosen


def for_fasttext(text: str) -> str:
    """All that the peer does to a text. It refuses line breaks."""
    return text.lower().replace("\n", " ")


def fasttext_model() -> Path:
    """fastText with bigrams and 10 dimensions, labels `__label__1` to `5`. Trained once."""
    path = platformdirs.user_cache_path("fervor", ensure_exists=True) / "fasttext.bin"
    if not path.exists():
        import fasttext

        lines = [
            f"__label__{stars(review)} {for_fasttext(review['text'])}\n"
            for file in sorted(DATA.glob("train/*.jsonl.gz"))
            for review in corpus(file)
        ]
        random.Random(0).shuffle(lines)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            text, model = Path(folder, "train.txt"), Path(folder, "model.bin")
            text.write_text("".join(lines), errors="replace")
            trained = fasttext.train_supervised(
                str(text), wordNgrams=2, dim=10, thread=2, verbose=0
            )
            trained.save_model(str(model))
            model.replace(path)
    return path
