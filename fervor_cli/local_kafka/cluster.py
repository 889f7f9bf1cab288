"""A KRaft cluster of child processes, whose brokers can be killed, frozen and restarted."""

import base64
import contextlib
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from confluent_kafka import KafkaException
from confluent_kafka.admin import ClusterMetadata

from fervor.errors import FervorError
from fervor_cli.local_kafka import jars
from fervor_cli.process import free_port
from stream_app.kafka.cluster import Cluster
from stream_app.settings import Settings

CONTROLLER = 0  # its node id, where it has a process to itself
TIMEOUT = 300  # seconds
SMALL = {
    "num.network.threads": 1,
    "num.io.threads": 2,
    "background.threads": 2,
    "group.coordinator.threads": 1,
    "log.cleaner.dedupe.buffer.size": 4_000_000,
    "log.index.size.max.bytes": 1_000_000,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    "group.initial.rebalance.delay.ms": 0,
}


class Node:
    """One JVM, a broker or the controller. Its folder has its settings, its data and its log."""

    def __init__(self, folder: Path, properties: Mapping[str, Any], java: Sequence[str]) -> None:
        folder.mkdir(parents=True)
        self.log, self._file, self._java = folder / "kafka.log", folder / "server.properties", java
        properties = {**properties, "log.dirs": folder / "data"}
        self._file.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))

    def format(self, cluster_id: str) -> None:
        self._run("kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}", "--config")

    def start(self) -> None:
        self._run("kafka.Kafka")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> None:
        """A controlled shutdown, which first hands its partitions to other brokers."""
        self.process.terminate()
        self.process.wait()

    def check(self) -> None:
        if self.process.poll():
            last = "\n".join(self.log.read_text(errors="replace").splitlines()[-20:])
            raise FervorError(f"Kafka stopped with status {self.process.returncode}:\n{last}")

    def _run(self, *arguments: str) -> None:
        with self.log.open("ab") as output:
            self.process = subprocess.Popen(
                [*self._java, *arguments, self._file],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )


class LocalKafka:
    """Runs from `with` to its end. `properties` override the settings of every node.

    A lone broker is its own controller, and can have further `listeners`. Several have a
    controller apart, so that the cluster still elects leaders when most of them are down.
    """

    def __init__(
        self,
        folder: Path,
        brokers: int = 1,
        *,
        version: str = jars.VERSION,
        properties: Mapping[str, Any] | None = None,
        listeners: Sequence[str] = (),
        java_options: Sequence[str] = (),
    ) -> None:
        addresses = {n: f"127.0.0.1:{free_port()}" for n in range(1, brokers + 1)}
        self.address = ",".join(addresses.values())
        java = [*jars.java(version), "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", *java_options]
        self._nodes = {
            n: Node(folder / f"node-{n}", {**own, **(properties or {})}, java)
            for n, own in _properties(addresses, listeners).items()
        }
        self.brokers = {n: self._nodes[n] for n in addresses}

    def __enter__(self) -> Self:
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        with contextlib.ExitStack() as stack:
            for node in self._nodes.values():
                node.format(cluster_id)
                stack.callback(node.kill)
            for node in self._nodes.values():
                node.process.wait()
                node.check()
            self.recover()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def recover(self) -> None:
        """Starts the nodes that are down, and waits until every replica is in sync."""
        for node in self._nodes.values():
            if not node.running:
                node.start()
        self._wait_until_whole()

    def leader(self, topic: str, partition: int) -> Node:
        partitions = _admin(self.address).list_topics(topic).topics[topic].partitions
        return self.brokers[partitions[partition].leader]

    def coordinator(self, group: str) -> Node:
        admin = _admin(self.address)
        return self.brokers[admin.describe_consumer_groups([group])[group].result().coordinator.id]

    def _is_whole(self, metadata: ClusterMetadata) -> bool:
        partitions = (p for topic in metadata.topics.values() for p in topic.partitions.values())
        return len(metadata.brokers) == len(self.brokers) and all(
            p.leader >= 0 and len(p.isrs) == len(p.replicas) for p in partitions
        )

    def _wait_until_whole(self) -> None:
        """Each broker is asked, as the others may not have noticed yet that one was away."""
        deadline = time.monotonic() + TIMEOUT
        for address in self.address.split(","):
            while True:
                with contextlib.suppress(KafkaException):
                    if self._is_whole(_admin(address).list_topics(timeout=2)):
                        break
                for node in self._nodes.values():
                    node.check()
                if time.monotonic() > deadline:
                    raise FervorError(f"Kafka was not ready in {TIMEOUT} seconds.")
                time.sleep(0.5)


def _admin(address: str) -> Any:
    return Cluster(Settings(broker=address)).admin()


def _properties(
    addresses: Mapping[int, str], listeners: Sequence[str]
) -> dict[int, dict[str, Any]]:
    """Each node's, by its id."""
    replicas, quorum = min(len(addresses), 3), f"127.0.0.1:{free_port()}"
    controller = CONTROLLER if len(addresses) > 1 else 1
    shared = SMALL | {
        "controller.quorum.voters": f"{controller}@{quorum}",
        "controller.listener.names": "CONTROLLER",
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": replicas,
        "transaction.state.log.replication.factor": replicas,
        "transaction.state.log.min.isr": min(replicas, 2),
    }
    roles = {
        n: {"broker": ",".join([f"PLAINTEXT://{address}", *listeners])}
        for n, address in addresses.items()
    }
    roles.setdefault(controller, {})["controller"] = f"CONTROLLER://{quorum}"
    return {
        n: shared
        | {"node.id": n, "process.roles": ",".join(own), "listeners": ",".join(own.values())}
        for n, own in roles.items()
    }
