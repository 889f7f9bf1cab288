"""`fervor replay`: a file's reviews, onto the review topic."""

import click

from fervor.files.layout import Layout
from fervor_cli.file_options import FILES, file_options, rate_option
from fervor_cli.options import CONNECTION, examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import Settings


@click.command(
    "replay",
    epilog=examples(
        "fervor replay reviews.csv --broker 127.0.0.1:9092",
        "fervor replay exports/ --brand Acme --rate 100",
    ),
)
@click.argument("files", type=FILES, nargs=-1, required=True)
@rate_option
@setting_options(*CONNECTION)
@file_options
def command(files: tuple[str, ...], rate: float | None, settings: Settings, layout: Layout) -> None:
    """Publish files of reviews to the review topic.

    Dated reviews are sent oldest first. Without --rate they go at full speed.
    """
    import msgspec
    from rich.console import Console
    from rich.progress import track

    from fervor.files.reader import read_reviews, stable_ids
    from stream_app.kafka.cluster import Cluster
    from stream_app.kafka.feed import publish

    reviews = read_reviews(files, layout, tell)
    # So that a review which a later export has too raises the same alert, and counts once.
    unnamed = [review for review in reviews if not review.id]
    for review, id in zip(unnamed, stable_ids(unnamed), strict=True):
        review.id = id
    if unbranded := sum(not review.brand for review in reviews):
        tell(
            f"{unbranded:,} review(s) have no brand. They are watched as one with all others that "
            "have none, which can hide a spike. Give --brand NAME or --brand-column NAME."
        )
    console = Console(stderr=True)
    shown = track(reviews, "Publishing", console=console, disable=not console.is_terminal)
    count = publish(Cluster(settings), map(msgspec.json.encode, shown), rate=rate, tell=tell)
    tell(f"Published {count:,} review(s) to {settings.reviews_topic}.")
