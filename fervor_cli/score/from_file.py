"""Scores files batch by batch, on every core, and writes the batches in order."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from fervor.classifier import Classifier
from fervor.files.batches import ReviewBatch, about, read_batches
from fervor.files.folders import partition_brand
from fervor.files.formats import column_names
from fervor.files.layout import ROLES, Layout, Tell, tell_nobody
from fervor.files.table import to_list
from fervor.labels import LABELS
from fervor.scored import score_reviews
from fervor_cli.score import output

T = TypeVar("T")

# One thread reads for all, so more than these would only wait, each holding a batch.
THREADS = min(os.cpu_count() or 1, 8)
NEEDED = {"table": ("title",), "csv": ("title", "brand")}  # other formats need every role


def score_files(
    model: Classifier,
    paths: list[Path],
    layout: Layout,
    form: str,
    explain: bool,
    file: BinaryIO,
    tell: Tell,
) -> dict[str, int]:
    """Returns the number of reviews for each label."""
    batches = read_batches(paths, layout, tell, NEEDED.get(form, ROLES))
    batches = chain([first := next(batches)], batches)
    names = first.table.column_names
    if form == "csv":
        names = list(dict.fromkeys(chain(names, _all_names(paths, layout))))
        batches = _tell_of_late_fields(batches, set(names), tell)
    if sys.stderr.isatty() and not file.isatty():  # else the rows show the progress
        batches = with_progress_bar(batches, paths)

    def work(batch: ReviewBatch) -> tuple[Any, np.ndarray]:
        reviews = batch.reviews
        titles = to_list(reviews["title"]) if "title" in reviews.column_names else None
        scored = score_reviews(model, reviews["text"], titles, explain=explain)
        return writer.render(scored, batch), scored.scores.codes

    counts = np.zeros(len(LABELS), np.int64)
    brand = bool(layout.brand) or any(map(partition_brand, paths))
    with output.writer(form, file, names, explain, brand) as writer:
        for rows, codes in in_threads(work, batches):
            writer.write(rows)
            counts += np.bincount(codes, minlength=len(LABELS))
    return dict(zip(LABELS, counts.tolist(), strict=True))


def in_threads(work: Callable[[ReviewBatch], T], batches: Iterable[ReviewBatch]) -> Iterator[T]:
    """As `Executor.map`, which would read the whole file ahead. The kernel releases the GIL."""
    waiting: deque[Future[T]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for batch in batches:
            waiting.append(pool.submit(work, batch))
            if len(waiting) > THREADS:
                yield waiting.popleft().result()
        yield from map(Future.result, waiting)


def _all_names(paths: list[Path], layout: Layout) -> Iterator[str]:
    """A CSV header needs them before the first row. A pipe cannot be read twice."""
    for path in filter(Path.is_file, paths):
        with about(path, tell_nobody):
            yield from column_names(path, layout)


def _tell_of_late_fields(
    batches: Iterator[ReviewBatch], names: set[str], tell: Tell
) -> Iterator[ReviewBatch]:
    for batch in batches:
        if late := sorted(set(batch.table.column_names) - names):
            tell(f"The CSV lacks {late}, first met after its header. Give a file, not a pipe.")
            names.update(late)
        yield batch


def with_progress_bar(batches: Iterator[ReviewBatch], paths: list[Path]) -> Iterator[ReviewBatch]:
    from rich.console import Console
    from rich.progress import Progress

    sizes = [path.stat().st_size if path.is_file() else 0 for path in paths]
    starts = dict(zip(paths, accumulate(sizes, initial=0), strict=False))
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task, rows = bar.add_task("Scoring", total=sum(sizes) or None), 0
        for batch in batches:
            rows += len(batch.table)
            done = starts[batch.path] + batch.position
            bar.update(task, completed=done, description=f"{rows:,} reviews")
            yield batch
