"""`fervor broker`: the embedded broker alone."""

import contextlib
import signal
import time

import click

from fervor_cli.options import examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import FIELDS, Settings


@click.command("broker", epilog=examples("fervor broker", "fervor broker --partitions 32"))
@setting_options("partitions", "group", *(name for name in FIELDS if name.endswith("_topic")))
def command(settings: Settings) -> None:
    """Run a Kafka broker to try things on, and print its address.

    It lives in memory, and keeps only the newest 5 MB of each partition.
    """
    from stream_app.kafka.embedded import EmbeddedBroker
    from stream_app.kafka.topics import all_topics

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    broker = EmbeddedBroker(all_topics(settings), settings.partitions)
    with broker, contextlib.suppress(KeyboardInterrupt):
        click.echo(broker.address)
        tell(f"Next: fervor worker --broker {broker.address}")
        while True:
            time.sleep(3600)
