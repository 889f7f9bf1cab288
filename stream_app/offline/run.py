"""Scores batches on every core, and writes them in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from fervor.classifier import Classifier, Scores
from fervor.explanation import Phrase
from fervor.files.reader import Batch
from fervor.labels import LABELS, NEITHER

# One thread reads for all, so more than these would only wait, each holding a batch.
THREADS = min(os.cpu_count() or 1, 8)


@dataclass(frozen=True)
class Scored:
    batch: Batch
    texts: list[str]
    titles: list[str | None] | None
    scores: Scores
    evidence: list[list[Phrase]] | None  # when asked for; empty but for the two ends


def score(model: Classifier, batch: Batch, explain: bool) -> Scored:
    texts = batch.texts()
    titles = batch.cells("title") if "title" in batch.columns else None
    scores = model.score(texts, titles, explain=explain)
    evidence: list[list[Phrase]] | None = None
    if explain:
        rows = np.flatnonzero(scores.codes < NEITHER)
        found = dict(zip(rows.tolist(), scores.explanations(rows), strict=True))
        evidence = [found[row].evidence if row in found else [] for row in range(len(texts))]
    return Scored(batch, texts, titles, scores, evidence)


def score_all(
    model: Classifier,
    batches: Iterable[Batch],
    render: Callable[[Scored], bytes],
    write: Callable[[bytes], object],
    explain: bool,
) -> dict[str, int]:
    """Returns the number of reviews for each label."""
    counts = np.zeros(len(LABELS), np.int64)
    waiting: deque[Future[tuple[bytes, np.ndarray]]] = deque()

    def work(batch: Batch) -> tuple[bytes, np.ndarray]:
        scored = score(model, batch, explain)
        return render(scored), np.bincount(scored.scores.codes, minlength=len(LABELS))

    def write_until(left: int) -> None:
        while len(waiting) > left:
            output, labels = waiting.popleft().result()
            write(output)
            counts[:] += labels

    # The kernel and Arrow release the GIL. `Executor.map` would read the whole file ahead.
    with ThreadPoolExecutor(THREADS) as pool:
        for batch in batches:
            waiting.append(pool.submit(work, batch))
            write_until(THREADS)
        write_until(0)
    return dict(zip(LABELS, counts.tolist(), strict=True))
