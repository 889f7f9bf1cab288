"""The Faust app. `fervor worker` and `faust -A stream_app.app worker` both start it."""

import gc
import logging
import sys
from collections.abc import Iterable

import faust
from faust.web.base import BlueprintManager
from mode import CrashingSupervisor, ServiceT

from stream_app import health
from stream_app.brands import agent as brands
from stream_app.kafka import faust_driver, security
from stream_app.kafka.cluster import Cluster
from stream_app.live import server as live
from stream_app.notify import courier
from stream_app.scoring.models import Models
from stream_app.scoring.service import Scoring
from stream_app.settings import Settings, load
from stream_app.worker import Worker


def plug_in(app: "FervorApp") -> None:
    """What runs beside the scoring stage, on the streams that it produces."""
    brands.install(app)
    courier.install(app)
    live.install(app)


class FervorApp(faust.App):
    """Making one touches nothing. The broker and the model are first used by `prepare`."""

    logger = logging.getLogger("faust")
    models: Models
    scoring: Scoring

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.cluster = Cluster(settings)
        super().__init__(
            f"{settings.group}.brands",
            broker=[f"kafka://{address}" for address in settings.addresses],
            broker_client_id="fervor",
            broker_session_timeout=settings.session_timeout,
            broker_heartbeat_interval=min(3, settings.session_timeout / 3),
            broker_request_timeout=settings.session_timeout + 80,
            key_serializer="raw",
            value_serializer="raw",
            store="memory://",
            stream_buffer_maxsize=32,  # a tally can be most of a megabyte
            stream_wait_empty=False,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_bind=settings.web_host,
            web_host=settings.web_host,
            web_port=settings.web_port,
            agent_supervisor=CrashingSupervisor,  # or Faust skips the message that failed
            PartitionAssignor=faust_driver.Assignor,
            Worker=Worker,
        )
        self.web.blueprints = BlueprintManager()  # Faust's own pages would show the Tables

    def prepare(self) -> None:
        """All that can fail for a reason that the user can mend, before anything runs."""
        self.conf.broker_credentials = security.for_faust(self.settings)
        self.transport.Consumer = faust_driver.Consumer  # type: ignore[misc]
        self.cluster.create_topics()
        self.models = Models(self.settings)
        self.scoring = Scoring(self.cluster, self.models, loop=self.loop)
        routes = health.routes(self.scoring.stage, self.settings.stall_timeout)
        self.web.web_app.add_routes(routes)  # type: ignore[attr-defined]
        plug_in(self)
        # What is loaded by now stays, and a batch's many small objects die without a collection.
        gc.collect()
        gc.freeze()
        gc.set_threshold(50_000)
        # The scoring thread takes the GIL several times a batch, and would wait 5 ms for each.
        sys.setswitchinterval(0.001)

    def on_init_dependencies(self) -> Iterable[ServiceT]:
        # First, so that scoring never waits for a Table's recovery.
        return [self.scoring, *super().on_init_dependencies()]

    def _create_directories(self) -> None:
        """Nothing is kept on disk, so the worker runs in a read-only directory."""


def __getattr__(name: str) -> FervorApp:
    """`app`, for Faust's command line, with its settings from the environment."""
    if name != "app":
        raise AttributeError(name)
    return globals().setdefault("app", FervorApp(load()))
