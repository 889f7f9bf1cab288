"""`fervor serve`."""

import click

from fervor_cli.options import MODEL, examples, setting_options
from stream_app.settings import FIELDS, Settings

SETTINGS = [name for name in FIELDS if name.startswith("web_") or name.endswith("_field")]


@click.command(
    "serve",
    epilog=examples(
        "fervor serve",
        """curl localhost:6066/api/score -d '{"reviews": [{"text": "It broke in a day."}]}'""",
    ),
)
@setting_options(*MODEL, *SETTINGS, "rating_scale", "log_level")
def command(settings: Settings) -> None:
    """Score reviews over HTTP, with no Kafka, until stopped."""
    from stream_app.web.standalone import serve

    serve(settings)
