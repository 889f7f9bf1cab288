"""The worker process: how it starts, and how it ends."""

import contextlib
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from typing import Any, NoReturn

from numba.core import event

from fervor.errors import FervorError
from stream_app import faust_adapter, logs, memory
from stream_app.scoring.stage import Stage

RESTARTED = "FERVOR_RESTARTED"
GRACE = 8  # seconds from a signal to the exit, even with the broker away
log = logging.getLogger(__name__)


class Worker(faust_adapter.Worker):
    app: Any  # its `prepare` makes the parts, and returns the scoring stage
    _stage: Stage

    def execute_from_commandline(self) -> NoReturn:
        memory.use_one_heap()
        logs.set_up(self.app.cluster.settings.log_level)
        for stop in (signal.SIGINT, signal.SIGTERM):  # until there is something to drain
            signal.signal(stop, lambda *_: os._exit(0))
        try:
            self._check_web_address()
            with restart_after_compiling():
                self._stage = self.app.prepare()
            threading.Thread(target=memory.release_memory_regularly, daemon=True).start()
            self.run(self._begin_stopping, self._fail)
        except Exception as error:
            self._fail(error)
        self._exit()

    async def on_startup_finished(self) -> None:
        log.info("Serving at http://%s:%d/", self.app.conf.web_bind, self.app.conf.web_port)

    def _fail(self, reason: BaseException) -> NoReturn:
        """Any part's failure ends here. Winding down, Faust would acknowledge what it failed at."""
        if isinstance(reason, FervorError):
            log.error("%s", reason)
        else:
            log.critical("The worker failed. A restart loses nothing.", exc_info=reason)
        os._exit(1)

    def _begin_stopping(self, signal: signal.Signals) -> None:
        log.info("Stopping on %s", signal.name)
        self._stage.stop()
        deadline = threading.Timer(GRACE, self._exit)
        deadline.daemon = True
        deadline.start()

    def _exit(self) -> NoReturn:
        # Not through sys.exit, which would wait for threads that are waiting for the broker.
        if not self._stage.finished:
            log.warning("Stopped before the broker confirmed the last reviews: they will be redone")
        os._exit(0)

    def _check_web_address(self) -> None:
        host, port = self.app.conf.web_bind, self.app.conf.web_port
        try:
            family, *_, address = socket.getaddrinfo(host, port)[0]
            socket.create_server(address, family=family).close()
        except OSError as error:
            raise FervorError(
                f"Cannot serve on {host}:{port} ({error.strerror}). Check --web-host, and give "
                "each worker on a machine its own --web-port."
            ) from error


class Compiling(event.Listener):
    began = cached = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.began:
            log.info("Compiling the kernels, which is done once on each machine")
        self.began = True

    def on_end(self, compilation: event.Event) -> None:
        self.cached |= bool(compilation.data["dispatcher"].stats.cache_path)


@contextlib.contextmanager
def restart_after_compiling() -> Iterator[None]:
    """If the block compiled into the cache, the process starts over, with the same id.

    The compiler never gives back its 100 MB.
    """
    compiling = Compiling()
    with event.install_listener("numba:compile", compiling):
        yield
    if compiling.cached and os.name == "posix" and RESTARTED not in os.environ:
        arguments = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {RESTARTED: "1"})
