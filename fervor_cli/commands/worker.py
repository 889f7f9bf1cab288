"""`fervor worker`."""

import click

from fervor_cli.options import examples, setting_options
from stream_app.settings import FIELDS, Settings


@click.command(
    "worker",
    epilog=examples(
        "fervor worker --broker kafka1:9092,kafka2:9092",
        "fervor worker --text-field payload.body --brand-field payload.shop",
        "FERVOR_SASL_PASSWORD_FILE=secret fervor worker --tls --sasl-username fervor",
    ),
)
@setting_options(*FIELDS)
def command(settings: Settings) -> None:
    """Score the review topic and raise alerts, until stopped."""
    from stream_app.app import FervorApp

    app = FervorApp(settings)
    app.finalize()
    app.Worker(loop=app.loop).execute_from_commandline()
