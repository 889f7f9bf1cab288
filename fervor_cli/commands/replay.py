"""`fervor replay`: a file's reviews, onto the review topic."""

import click

from fervor.files.layout import Layout
from fervor_cli.file_options import FILE, file_options, rate_option
from fervor_cli.options import CONNECTION, examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import Settings


@click.command(
    "replay",
    epilog=examples(
        "fervor replay reviews.csv --broker 127.0.0.1:9092",
        "fervor replay reviews.jsonl.gz --rate 100",
    ),
)
@click.argument("file", type=FILE)
@rate_option
@setting_options(*CONNECTION)
@file_options
def command(file: str, rate: float | None, settings: Settings, layout: Layout) -> None:
    """Publish a file's reviews to the review topic.

    A dated file is sent oldest first. Without --rate it goes at full speed.
    """
    import msgspec
    from rich.console import Console
    from rich.progress import track

    from fervor.files.reader import read_reviews
    from stream_app.kafka.cluster import Cluster
    from stream_app.kafka.feed import publish

    reviews = read_reviews(file, layout, tell)
    console = Console(stderr=True)
    shown = track(reviews, "Publishing", console=console, disable=not console.is_terminal)
    count = publish(Cluster(settings), map(msgspec.json.encode, shown), rate=rate, tell=tell)
    tell(f"Published {count:,} review(s) to {settings.reviews_topic}.")
