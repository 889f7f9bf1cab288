"""Standard output, in the format that was asked for."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING

import msgspec

from fervor.explanation import Phrase
from fervor.scored import Scored
from fervor_cli.score import as_table
from fervor_cli.terminal import printable

if TYPE_CHECKING:  # `--text` does not wait for Arrow to load
    from fervor.files.reader import Batch


def begin(form: str, names: list[str], explain: bool) -> Callable[..., bytes]:
    """Writes the header, and returns what renders the rows. `names` are the user's columns."""
    if form == "jsonl":
        return _harmless(as_jsonl)
    if form == "csv":
        from fervor_cli.score import as_csv  # loads Arrow

        write(_harmless(as_csv.header)(names, explain))
        return _harmless(partial(as_csv.render, names))
    write(as_table.HEADER)
    if not sys.stdout.isatty():
        return partial(as_table.render, None, False)
    colour = not os.environ.get("NO_COLOR")
    return partial(as_table.render, shutil.get_terminal_size().columns, colour)


class Row(msgspec.Struct, omit_defaults=True, gc=False):
    text: str
    label: str
    p_very_negative: float  # NaN is written as null
    p_very_positive: float
    reason: str | None = None
    title: str | None = None
    id: str | None = None
    brand: str | None = None
    evidence: list[Phrase] | None = None


def as_jsonl(scored: Scored, batch: "Batch | None") -> bytes:
    scores = scored.scores

    def cells(role: str) -> Iterable[str | None]:
        return batch.cells(role) if batch and role in batch.columns else repeat(None)

    rows = map(
        Row,
        scored.texts,
        scores.labels.tolist(),
        scores.very_negative.tolist(),
        scores.very_positive.tolist(),
        scores.reasons.tolist(),
        cells("title"),
        cells("id"),
        cells("brand"),
        scored.evidence or repeat(None),
    )
    return msgspec.json.Encoder().encode_lines(rows)


def write(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _harmless(render: Callable[..., bytes]) -> Callable[..., bytes]:
    """Data keeps its control characters, unless it goes to a terminal."""
    if not sys.stdout.isatty():
        return render
    return lambda *arguments: printable(render(*arguments).decode()).encode()
