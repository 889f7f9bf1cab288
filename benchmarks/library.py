"""`Classifier.score` beside fastText's `predict`, on one core."""

import time
from collections.abc import Callable

import fasttext
import numpy as np

from benchmarks.peer import LENGTHS, Line, fasttext_model, for_fasttext, mixed_reviews, reviews
from fervor import Classifier
from fervor.review import MAX_CHARACTERS

AWKWARD = {
    "one endless word": "ab",
    "emoji": "😡",
    "`<`": "<",
    "open tags": "<a ",
    "`&`": "&#",
    "tick boxes": "☐ a",
    "mojibake": "â€",
}


def run(quick: bool) -> list[Line]:
    model, peer = Classifier.load(), fasttext.load_model(str(fasttext_model()))
    rounds, lines = 3 if quick else 9, []
    for length in LENGTHS:
        for kind, source in {"English": reviews, "five languages": mixed_reviews}.items():
            texts = [review["text"] for review in source(length, 3000)]
            lines += _beside_fasttext(model, peer, f"{length}, {kind}", texts, rounds)
    for name, piece in AWKWARD.items():
        text = piece * (MAX_CHARACTERS // len(piece))
        parts = [text[: len(text) // 10]] * 10
        (whole, _), (tenths, _) = best_times([_call(model, [text]), _call(model, parts)], rounds)
        lines.append(
            Line(f"{name}: the limit, beside ten tenths", "ms", 1e3 * whole, 1e3 * tenths, "1x")
        )
    return lines


def _beside_fasttext(
    model: Classifier, peer: fasttext.FastText, length: str, texts: list[str], rounds: int
) -> list[Line]:
    jobs = {
        ("batch", "3x"): [
            lambda: model.score(texts).labels,
            lambda: peer.predict([for_fasttext(text) for text in texts]),
        ],
        # fastText's call for a bare string fails on NumPy 2, so it gets a list of one too.
        ("one text", "1.5x"): [
            lambda: [model.score([text]).very_negative for text in texts],
            lambda: [peer.predict([for_fasttext(text)]) for text in texts],
        ],
    }
    return [
        Line(f"{name}, {length}", unit, ours, theirs, target)
        for (name, target), pair in jobs.items()
        for unit, (ours, theirs) in zip(
            ("reviews/CPU s", "reviews/s"), len(texts) / best_times(pair, rounds).T, strict=True
        )
    ]


def _call(model: Classifier, texts: list[str]) -> Callable[[], object]:
    return lambda: model.score(texts)


def best_times(jobs: list[Callable[[], object]], rounds: int) -> np.ndarray:
    """[job, (CPU, wall)] seconds. The jobs take turns, so neither finds its tables in the cache."""
    times = np.empty((rounds, len(jobs), 2))
    for turn, job in np.ndindex(times.shape[:2]):
        cpu, wall = time.process_time(), time.perf_counter()
        jobs[job]()
        times[turn, job] = time.process_time() - cpu, time.perf_counter() - wall
    return times.min(axis=0)
