"""A first start compiles the kernels, and the compiler never gives back its 100 MB."""

import contextlib
import logging
import os
import sys
from collections.abc import Iterator

from numba.core import event

RESTARTED = "FERVOR_RESTARTED"
log = logging.getLogger(__name__)


class Compiling(event.Listener):
    began = cached = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.began:
            log.info("Compiling the kernels, which takes a minute, once on each machine")
        self.began = True

    def on_end(self, compilation: event.Event) -> None:
        self.cached |= bool(compilation.data["dispatcher"].stats.cache_path)


@contextlib.contextmanager
def restart_after_compiling() -> Iterator[None]:
    """If the block compiled into the cache, the process starts over, with the same id."""
    compiling = Compiling()
    with event.install_listener("numba:compile", compiling):
        yield
    if compiling.cached and os.name == "posix" and RESTARTED not in os.environ:
        arguments = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {RESTARTED: "1"})
