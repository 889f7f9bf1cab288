"""`fervor inbox`: export the moderators' verdicts, and erase a review."""

import getpass
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from fervor.errors import FervorError
from fervor_cli.options import examples, setting_options
from fervor_cli.terminal import tell
from stream_app.settings import Settings

if TYPE_CHECKING:
    from stream_app.inbox.database import Database


@click.group(
    "inbox",
    epilog=examples(
        "fervor inbox verdicts --database inbox.db --out verdicts.jsonl",
        "fervor inbox erase --database inbox.db ALERT_ID",
    ),
)
def command() -> None:
    """Export the inbox's verdicts, or erase a review from it."""


@command.command("verdicts")
@click.option("--out", type=click.File("wb"), default="-", help="A file, if not standard output.")
@setting_options("database")
def verdicts(settings: Settings, out: IO[bytes]) -> None:
    """Write the labels that moderators gave, as JSON Lines for `fervor train --verdicts`."""
    from stream_app.inbox import marking

    with _existing(settings).reading() as connection:
        lines = list(marking.verdicts(connection))
    out.writelines(lines)
    tell(f"Verdicts: {len(lines):,}")


@command.command("erase")
@click.argument("alert_id")
@setting_options("database")
def erase(settings: Settings, alert_id: str) -> None:
    """Erase an alert's review for good, with its notes and its quotes in spikes."""
    from stream_app.inbox import marking

    with _existing(settings).writing() as connection:
        if not marking.erase(connection, alert_id, getpass.getuser()):
            raise FervorError(
                f"The inbox has no review with the alert_id {alert_id!r}. An alert's own link "
                "ends in it."
            )
    tell("Erased. Kafka's topics keep their copies until their retention ends.")


def _existing(settings: Settings) -> "Database":
    from stream_app.inbox.database import Database

    if not (location := settings.database):
        raise FervorError("Name the inbox's database, with --database or FERVOR_DATABASE.")
    if "://" not in location and not Path(location).expanduser().is_file():
        raise FervorError("There is no such database file. Give the worker's own --database.")
    return Database(location)
