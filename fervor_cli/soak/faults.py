"""What goes wrong in a soak run. Each fault strikes while the workers have a backlog."""

import dataclasses
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from confluent_kafka import KafkaError

from fervor.errors import FervorError
from fervor_cli.local_kafka.cluster import Node
from fervor_cli.process import WorkerProcess, free_port, frozen
from stream_app.kafka.embedded import OFFSET_COMMIT, PRODUCE
from stream_app.settings import Settings

NOTICED = 11  # seconds: after nine, Kafka's controller gives a silent broker up


class Deployment:
    """An EmbeddedBroker or a LocalKafka, and two workers.

    The first is never restarted, so a leak would show in it.
    """

    def __init__(self, broker: Any, settings: Settings, log: Path) -> None:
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
    with frozen(deployment.workers[:1]):
        time.sleep(deployment.settings.session_timeout + 2)


def take_broker_down(deployment: Deployment) -> None:
    deployment.broker.go_down()
    time.sleep(2)
    deployment.broker.come_back()


def refuse_produces(deployment: Deployment) -> None:
    """Kafka calls the first error passing, and the others lasting."""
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


def kill_leader(deployment: Deployment) -> None:
    _kill_brokers(deployment, deployment.broker.leader(deployment.settings.reviews_topic, 0))


def kill_coordinator(deployment: Deployment) -> None:
    _kill_brokers(deployment, deployment.broker.coordinator(deployment.settings.group))


def kill_two_brokers(deployment: Deployment) -> None:
    """The one that is left has too few replicas in sync to take a message."""
    _kill_brokers(deployment, *list(deployment.broker.brokers.values())[1:])


def _kill_brokers(deployment: Deployment, *brokers: Node) -> None:
    for broker in brokers:
        broker.kill()
    time.sleep(NOTICED)
    deployment.broker.recover()


def freeze_leader(deployment: Deployment) -> None:
    with frozen([deployment.broker.leader(deployment.settings.very_negative_topic, 0)]):
        time.sleep(NOTICED)
    deployment.broker.recover()


def restart_in_turn(deployment: Deployment) -> None:
    for broker in deployment.broker.brokers.values():
        broker.stop()
        deployment.broker.recover()


FAULTS: dict[str, Callable[[Deployment], None]] = {
    "kill -9": kill,
    "SIGTERM": terminate,
    "frozen worker": freeze,
    "broker down": take_broker_down,
    "refused produces": refuse_produces,
    "failed commits": refuse_commits,
    "frozen leader": freeze_leader,
    "leader killed": kill_leader,
    "coordinator killed": kill_coordinator,
    "too few replicas": kill_two_brokers,
    "rolling restart": restart_in_turn,
}
# A run goes round one of these lists. Faults that start a JVM are slow, and so rarer.
_OF_WORKERS = ["kill -9", "SIGTERM", "frozen worker"]
ON_EMBEDDED = ["broker down", "refused produces", *_OF_WORKERS, "failed commits"]
ON_KAFKA = ["leader killed", *_OF_WORKERS, "coordinator killed", "too few replicas"]
ON_KAFKA += ["rolling restart", "frozen leader", *2 * [*_OF_WORKERS, "frozen leader"]]
