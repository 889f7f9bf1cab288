"""`fervor demo`: the whole path, with nothing to set up."""

import signal

import click

from fervor.files.layout import Layout
from fervor_cli.file_options import FILES, file_options, rate_option
from fervor_cli.options import MODEL, examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import Settings

# Only these are heeded, so that a demo never posts to the webhooks of a real deployment.
HEEDED = (*MODEL, "web_port")


@click.command(
    "demo",
    epilog=examples("fervor demo", "fervor demo reviews.csv", "fervor demo reviews.csv --once"),
)
@click.argument("files", type=FILES, nargs=-1)
@click.option("--once", is_flag=True, help="Stream at full speed, print a summary, and exit.")
@rate_option
@setting_options(*HEEDED)
@file_options
def command(
    files: tuple[str, ...], once: bool, rate: float | None, settings: Settings, layout: Layout
) -> None:
    """Watch alerts come, with nothing to set up.

    Starts an embedded Kafka broker and the real worker, and streams FILES through them, oldest
    review first. Without FILES it streams model-written reviews of invented brands.
    """
    from fervor.files.reader import read_reviews
    from fervor_cli.demo import REVIEWS
    from fervor_cli.demo.run import run

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    reviews = read_reviews(files, layout, tell) if files else read_reviews(REVIEWS)
    run(reviews, Settings(**{name: getattr(settings, name) for name in HEEDED}), rate, once)
