"""What goes wrong in a soak run. Each fault strikes while the workers have a backlog."""

import dataclasses
import time
from collections.abc import Callable
from pathlib import Path

from confluent_kafka import KafkaError

from fervor.errors import FervorError
from fervor_cli.process import WorkerProcess, free_port, frozen
from stream_app.kafka.embedded import OFFSET_COMMIT, PRODUCE, EmbeddedBroker
from stream_app.settings import Settings


class Deployment:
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


def kill(deployment: Deployment) -> None:
    deployment.workers[1].kill()
    deployment.restart_second()


def terminate(deployment: Deployment) -> None:
    if status := deployment.workers[1].stop():
        raise FervorError(f"A worker answered SIGTERM with the exit status {status}.")
    deployment.restart_second()


def freeze(deployment: Deployment) -> None:
    """For so long that the group gives the worker up. It then wakes with a batch in hand."""
    with frozen(deployment.workers[1:]):
        time.sleep(deployment.settings.session_timeout + 2)


def take_broker_down(deployment: Deployment) -> None:
    deployment.broker.go_down()
    time.sleep(2)
    deployment.broker.come_back()


def refuse_produces(deployment: Deployment) -> None:
    """The client itself tries again after the first error, and gives up on the others."""
    errors = [KafkaError.NOT_ENOUGH_REPLICAS, KafkaError.POLICY_VIOLATION, KafkaError.UNKNOWN]
    _refuse(deployment, PRODUCE, errors)


def refuse_commits(deployment: Deployment) -> None:
    _refuse(
        deployment,
        OFFSET_COMMIT,
        [KafkaError.COORDINATOR_NOT_AVAILABLE, KafkaError.REQUEST_TIMED_OUT],
    )


def _refuse(deployment: Deployment, request: int, errors: list[int]) -> None:
    deployment.broker.refuse(request, errors * 10)
    time.sleep(2)
    deployment.broker.stop_refusing(request)


FAULTS: dict[str, Callable[[Deployment], None]] = {
    "kill -9": kill,
    "broker down": take_broker_down,
    "refused produces": refuse_produces,
    "SIGTERM": terminate,
    "failed commits": refuse_commits,
    "frozen worker": freeze,
}
