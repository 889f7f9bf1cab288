"""What goes wrong in a soak run. Each fault strikes while the workers have a backlog."""

import dataclasses
import time
from collections.abc import Callable
from pathlib import Path

from confluent_kafka import KafkaError

from fervor.errors import FervorError
from stream_app.kafka.embedded import OFFSET_COMMIT, PRODUCE, EmbeddedBroker
from stream_app.process import WorkerProcess, free_port, frozen
from stream_app.settings import Settings


class Site:
    """A broker and two workers. The first is never restarted, so a leak would show in it."""

    def __init__(self, broker: EmbeddedBroker, settings: Settings, log: Path) -> None:
        self.broker, self.settings, self._log = broker, settings, log
        self.workers = [self._start(), self._start()]

    def close(self) -> None:
        for worker in self.workers:
            worker.kill()

    def restart_second(self) -> None:
        self.workers[1] = self._start()

    def _start(self) -> WorkerProcess:
        return WorkerProcess(dataclasses.replace(self.settings, web_port=free_port()), self._log)


def kill(site: Site) -> None:
    site.workers[1].kill()
    site.restart_second()


def terminate(site: Site) -> None:
    if status := site.workers[1].stop():
        raise FervorError(f"A worker answered SIGTERM with the exit status {status}.")
    site.restart_second()


def freeze(site: Site) -> None:
    """For so long that the group gives the worker up. It then wakes with a batch in hand."""
    with frozen(site.workers[1:]):
        time.sleep(site.settings.session_timeout + 2)


def take_broker_down(site: Site) -> None:
    site.broker.go_down()
    time.sleep(2)
    site.broker.come_back()


def refuse_produces(site: Site) -> None:
    """The client itself tries again after the first error, and gives up on the others."""
    errors = [KafkaError.NOT_ENOUGH_REPLICAS, KafkaError.POLICY_VIOLATION, KafkaError.UNKNOWN]
    _refuse(site, PRODUCE, errors)


def refuse_commits(site: Site) -> None:
    _refuse(
        site, OFFSET_COMMIT, [KafkaError.COORDINATOR_NOT_AVAILABLE, KafkaError.REQUEST_TIMED_OUT]
    )


def _refuse(site: Site, request: int, errors: list[int]) -> None:
    site.broker.refuse(request, errors * 10)
    time.sleep(2)
    site.broker.relent(request)


FAULTS: dict[str, Callable[[Site], None]] = {
    "kill -9": kill,
    "broker down": take_broker_down,
    "refused produces": refuse_produces,
    "SIGTERM": terminate,
    "failed commits": refuse_commits,
    "frozen worker": freeze,
}
