"""The scoring API as a server of its own."""

import gc
import logging
import sys
import threading

from aiohttp import web

from fervor.errors import FervorError
from stream_app import logs
from stream_app.scoring.models import Models
from stream_app.settings import Settings
from stream_app.web import health, server

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    logs.set_up(settings.log_level)
    models, application = Models(settings), web.Application()
    server.install(application, settings, lambda: models.current)
    application.add_routes(health.routes(lambda: True, settings.stall_timeout))
    threading.Thread(target=models.run, daemon=True).start()
    gc.freeze()  # what is loaded by now stays, so no collection need look at it
    host, port = settings.web_host, settings.web_port
    try:
        web.run_app(
            application,
            host=host,
            port=port,
            access_log=None,
            loop=new_event_loop(),
            print=lambda _: log.info("Serving at http://%s:%d/api/score", host, port),
        )
    except OSError as error:
        raise FervorError(
            f"Cannot serve on {host}:{port} ({error.strerror}). Check --web-host and --web-port."
        ) from error
