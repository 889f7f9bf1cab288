"""What training tells its user, on standard error."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import rich.progress
from rich.console import Console

T = TypeVar("T")

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    _console.print(message)


@contextmanager
def step(description: str) -> Iterator[None]:
    """Names a stage as it starts, and gives its time once it is done, if that was long."""
    say(f"{description} ...")
    start = time.monotonic()
    yield
    if (seconds := time.monotonic() - start) >= 5:
        say(f"  done in {seconds:.0f} s")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """A step that goes through `items`, with a bar on a terminal."""
    with step(description):
        yield from rich.progress.track(
            items, "", total, console=_console, transient=True, disable=not _console.is_terminal
        )
