"""Where the rows go, and in what format."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import msgspec

from fervor.classifier import Classifier
from fervor.errors import FervorError
from fervor.review import Review
from fervor.scored import Scored, score_reviews
from fervor_cli.score import as_table
from fervor_cli.terminal import printable

if TYPE_CHECKING:  # `--text` does not wait for Arrow to load
    from fervor.files.batches import ReviewBatch

Fields = dict[str, list]


class Writer(NamedTuple):
    render: Callable[[Scored, "ReviewBatch"], Any]  # in any thread
    write: Callable[[Any], object]  # what was rendered, in order


@contextmanager
def destination(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears only once it is whole."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/null
        with path.open("wb") as file:
            yield file
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            with draft.open("wb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writer(
    form: str, file: BinaryIO, names: list[str], explain: bool, brand: bool = False
) -> Iterator[Writer]:
    """`names` are the user's own columns, and `brand` adds one to them. Only CSV has those."""
    if form == "parquet":
        from fervor_cli.score import as_parquet

        if file.isatty():
            raise FervorError("Parquet is not for a terminal. Give --out FILE.")
        with as_parquet.row_groups(file, explain) as add:
            yield Writer(as_parquet.render, add)
    elif form == "csv":
        from fervor_cli.score.as_csv import Csv

        csv = Csv(names, explain, brand)
        _write_data(file, csv.header())
        yield Writer(csv.render, partial(_write_data, file))
    else:
        render, write = _lines(form, file)
        yield Writer(lambda scored, batch: render(scored, batch.fields()), write)


def write_texts(
    model: Classifier, typed: Sequence[str], form: str, explain: bool, file: BinaryIO
) -> None:
    # An argument that is not UTF-8 arrives with lone surrogates, which cannot be written.
    texts = [text.encode(errors="replace").decode() for text in typed]
    scored = score_reviews(model, texts, explain=explain)
    if form in ("table", "jsonl"):
        render, write = _lines(form, file)
        write(render(scored, {"text": texts}))
        return
    import pyarrow as pa

    from fervor.files.batches import ReviewBatch

    table = pa.record_batch({"text": texts})
    with writer(form, file, ["text"], explain) as rows:
        rows.write(rows.render(scored, ReviewBatch(table, table, Path(), 0)))


def _lines(
    form: str, file: BinaryIO
) -> tuple[Callable[[Scored, Fields], bytes], Callable[[bytes], object]]:
    """What renders and what writes the formats that need no Arrow."""
    if form == "jsonl":
        return _as_jsonl, partial(_write_data, file)
    file.write(as_table.HEADER)
    width = shutil.get_terminal_size().columns if file.isatty() else None
    colour = file.isatty() and not os.environ.get("NO_COLOR")
    return partial(as_table.render, width, colour), partial(_write, file)


def _as_jsonl(scored: Scored, fields: Fields) -> bytes:
    columns = (fields.get(name, repeat(None)) for name in Review.__struct_fields__)
    return msgspec.json.Encoder().encode_lines(scored.rows(zip(*columns, strict=False)))


def _write_data(file: BinaryIO, rows: bytes) -> None:
    """Data keeps its control characters, unless it goes to a terminal."""
    _write(file, printable(rows.decode()).encode() if file.isatty() else rows)


def _write(file: BinaryIO, rows: bytes) -> None:
    file.write(rows)
    file.flush()
