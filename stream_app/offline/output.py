"""From a file or from typed texts to standard output, in the format that was asked for."""

import io
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from fervor.classifier import Classifier
from fervor.files.formats import tables
from fervor.files.layout import Layout, Tell
from fervor.files.reader import Batch, about, read_batches
from fervor.files.records import Records
from fervor.files.stream import open_bytes
from stream_app.offline import as_csv, as_jsonl, as_table
from stream_app.offline.run import Scored, score_all
from stream_app.terminal import printable


def score_texts(model: Classifier, texts: Iterable[str], form: str, explain: bool) -> None:
    batch = Batch(Records([{"text": text} for text in texts]), {"text": "text"})
    _write(model, [batch], ["text"], form, explain)


def score_file(
    model: Classifier, path: str, layout: Layout, form: str, explain: bool, tell: Tell
) -> dict[str, int]:
    """Returns the number of reviews for each label."""
    with about(path, tell) as say, open_bytes(path) as file:
        batches = read_batches(file, path, layout, say)
        first = next(batches)
        names = first.table.column_names
        if form == "csv" and isinstance(first.table, Records):  # whose fields can start late
            if path != "-" and file.seekable():
                names = list(
                    {n: None for table in tables(path, layout) for n in table.column_names}
                )
            else:
                batches = _tell_of_late_fields(batches, set(names), say)
        if sys.stderr.isatty() and not sys.stdout.isatty():  # else the rows show the progress
            batches = _with_progress_bar(batches, file)
        return _write(model, chain([first], batches), names, form, explain)


def _write(
    model: Classifier, batches: Iterable[Batch], names: list[str], form: str, explain: bool
) -> dict[str, int]:
    terminal = sys.stdout.isatty()

    def write(output: bytes) -> None:
        if terminal and form != "table":
            output = printable(output.decode()).encode()
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()

    render: Callable[[Scored], bytes] = as_jsonl.render
    if form == "csv":
        write(as_csv.header(names, explain))
        render = partial(as_csv.render, names)
    elif form == "table":
        write(as_table.HEADER)
        width = shutil.get_terminal_size().columns if terminal else None
        render = partial(as_table.render, width, terminal and not os.environ.get("NO_COLOR"))
    return score_all(model, batches, render, write, explain)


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
