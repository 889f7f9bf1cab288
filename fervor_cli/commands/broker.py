"""`fervor broker`: the embedded broker, or Apache Kafka, alone."""

import contextlib
import signal
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

from fervor_cli.local_kafka.jars import VERSION
from fervor_cli.options import examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import FIELDS, Settings


@click.command(
    "broker",
    epilog=examples("fervor broker", "fervor broker --partitions 32", "fervor broker --kafka 3"),
)
@click.option(
    "--kafka",
    type=click.IntRange(1, 9),
    metavar="BROKERS",
    help="Run Apache Kafka, with so many brokers. Needs Java 17 and Maven.",
)
@click.option("--kafka-version", default=VERSION, show_default=True, metavar="VERSION")
@setting_options("partitions", "group", *(name for name in FIELDS if name.endswith("_topic")))
def command(settings: Settings, kafka: int | None, kafka_version: str) -> None:
    """Run a Kafka broker to try things on, and print its address.

    It listens on loopback, and its messages end with it. Without --kafka it lives in memory,
    and keeps only the newest 5 MB of each partition.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    broker = _apache_kafka(kafka, kafka_version) if kafka else _embedded(settings)
    with contextlib.suppress(KeyboardInterrupt), broker as address:
        click.echo(address)
        tell(f"Next: fervor worker --broker {address}")
        while True:
            time.sleep(3600)


@contextlib.contextmanager
def _embedded(settings: Settings) -> Iterator[str]:
    from stream_app.kafka.embedded import EmbeddedBroker
    from stream_app.kafka.topics import all_topics

    with EmbeddedBroker(all_topics(settings), settings.partitions) as broker:
        yield broker.address


@contextlib.contextmanager
def _apache_kafka(brokers: int, version: str) -> Iterator[str]:
    from fervor_cli.local_kafka.cluster import LocalKafka

    tell(f"Starting Apache Kafka {version}. The first time, Maven fetches about 50 MB.")
    with (
        tempfile.TemporaryDirectory(prefix="fervor-kafka-") as folder,
        LocalKafka(Path(folder), brokers, version=version) as kafka,
    ):
        yield kafka.address
