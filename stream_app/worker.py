"""The worker process: how it starts, and how it ends."""

import asyncio
import contextlib
import logging
import os
import signal
import socket
import threading
from typing import TYPE_CHECKING, NoReturn

import faust

from fervor.errors import FervorError
from stream_app import logs
from stream_app.first_start import restart_after_compiling

if TYPE_CHECKING:
    from stream_app.app import FervorApp

GRACE = 8  # seconds from a signal to the exit, even with the broker away
log = logging.getLogger(__name__)


class Worker(faust.Worker):
    app: "FervorApp"

    def execute_from_commandline(self) -> NoReturn:
        logs.set_up(self.app.settings.log_level)
        self.override_logging, self.spinner, self.quiet = False, None, True
        for stop in (signal.SIGINT, signal.SIGTERM):  # until there is something to drain
            signal.signal(stop, lambda *_: os._exit(0))
        try:
            self._check_web_address()
            with restart_after_compiling():
                self.app.prepare()
            self.loop.run_until_complete(self._run())
        except Exception as error:
            self._crash(error)
        self._exit()

    async def on_startup_finished(self) -> None:
        log.info("Serving at http://%s:%d/", self.app.conf.web_bind, self.app.conf.web_port)

    async def _run(self) -> None:
        self._starting_fut = asyncio.ensure_future(self.start())
        with contextlib.suppress(asyncio.CancelledError):
            await self._starting_fut
        if self._signal_stop_future:
            await self._signal_stop_future

    def _crash(self, reason: BaseException) -> NoReturn:
        """Any part's failure ends here. Winding down, Faust would acknowledge what it failed at."""
        if isinstance(reason, FervorError):
            log.error("%s", reason)
        else:
            log.critical("The worker failed. A restart loses nothing.", exc_info=reason)
        os._exit(1)

    def _schedule_shutdown(self, signal: signal.Signals) -> None:
        log.info("Stopping on %s", signal.name)
        self.app.scoring.stage.stop()
        deadline = threading.Timer(GRACE, self._exit)
        deadline.daemon = True
        deadline.start()
        super()._schedule_shutdown(signal)

    def _exit(self) -> NoReturn:
        # Not through sys.exit, which would wait for threads that are waiting for the broker.
        if not self.app.scoring.stage.finished:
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
