"""Scores a file batch by batch, on every core, and writes the batches in order."""

import io
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import numpy as np

from fervor.classifier import Classifier
from fervor.files.formats import tables
from fervor.files.layout import Layout, Tell
from fervor.files.reader import Batch, about, read_batches
from fervor.files.records import Records
from fervor.files.stream import open_bytes
from fervor.labels import LABELS
from fervor.scored import score_reviews
from fervor_cli.score import output

T = TypeVar("T")

# One thread reads for all, so more than these would only wait, each holding a batch.
THREADS = min(os.cpu_count() or 1, 8)


def score_file(
    model: Classifier, path: str, layout: Layout, form: str, explain: bool, tell: Tell
) -> dict[str, int]:
    """Returns the number of reviews for each label."""
    counts = np.zeros(len(LABELS), np.int64)
    with about(path, tell) as say, open_bytes(path) as file:
        batches = read_batches(file, path, layout, say)
        first = next(batches)
        names = first.table.column_names
        if form == "csv" and isinstance(first.table, Records):  # whose fields can start late
            if path != "-" and file.seekable():
                names = list({n: None for part in tables(path, layout) for n in part.column_names})
            else:
                batches = _tell_of_late_fields(batches, set(names), say)
        if sys.stderr.isatty() and not sys.stdout.isatty():  # else the rows show the progress
            batches = _with_progress_bar(batches, file)
        render = output.begin(form, names, explain)

        def work(batch: Batch) -> tuple[bytes, np.ndarray]:
            titles = batch.cells("title") if "title" in batch.columns else None
            scored = score_reviews(model, batch.texts(), titles, explain=explain)
            return render(scored, batch), scored.scores.codes

        for rows, codes in _in_threads(work, chain([first], batches)):
            output.write(rows)
            counts += np.bincount(codes, minlength=len(LABELS))
    return dict(zip(LABELS, counts.tolist(), strict=True))


def _in_threads(work: Callable[[Batch], T], batches: Iterable[Batch]) -> Iterator[T]:
    """As `Executor.map`, which would read the whole file ahead. The kernel releases the GIL."""
    waiting: deque[Future[T]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for batch in batches:
            waiting.append(pool.submit(work, batch))
            if len(waiting) > THREADS:
                yield waiting.popleft().result()
        yield from map(Future.result, waiting)


def _tell_of_late_fields(batches: Iterator[Batch], names: set[str], tell: Tell) -> Iterator[Batch]:
    for batch in batches:
        if late := sorted(set(batch.table.column_names) - names):
            tell(f"The CSV lacks {late}, first met after its header. Give a file, not a pipe.")
            names.update(late)
        yield batch


def _with_progress_bar(batches: Iterator[Batch], file: io.BufferedReader) -> Iterator[Batch]:
    from rich.console import Console
    from rich.progress import Progress

    size = os.fstat(file.fileno()).st_size if file.seekable() else None
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task, rows = bar.add_task("Scoring", total=size), 0
        for batch in batches:
            rows += len(batch.table)
            bar.update(task, completed=file.tell() if size else 0, description=f"{rows:,} reviews")
            yield batch
