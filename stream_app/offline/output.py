"""Standard output, in the format that was asked for."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial

from stream_app.offline import as_jsonl, as_table
from stream_app.offline.scored import Scored
from stream_app.terminal import printable


def begin(form: str, names: list[str], explain: bool) -> Callable[[Scored], bytes]:
    """Writes the header, and returns what renders the rows. `names` are the user's columns."""
    if form == "jsonl":
        return _harmless(as_jsonl.render)
    if form == "csv":
        from stream_app.offline import as_csv  # loads Arrow

        write(_harmless(as_csv.header)(names, explain))
        return _harmless(partial(as_csv.render, names))
    write(as_table.HEADER)
    if not sys.stdout.isatty():
        return partial(as_table.render, None, False)
    colour = not os.environ.get("NO_COLOR")
    return partial(as_table.render, shutil.get_terminal_size().columns, colour)


def write(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _harmless(render: Callable[..., bytes]) -> Callable[..., bytes]:
    """Data keeps its control characters, unless it goes to a terminal."""
    if not sys.stdout.isatty():
        return render
    return lambda *arguments: printable(render(*arguments).decode()).encode()
