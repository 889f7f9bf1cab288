"""`fervor dead-letters`: list the messages that were no review, and send them back."""

import base64
import json
from typing import TYPE_CHECKING

import click

from fervor_cli.options import CONNECTION, examples, setting_options
from fervor_cli.terminal import printable, tell
from stream_app.messages.parse import REASONS
from stream_app.settings import Settings

if TYPE_CHECKING:
    from fervor_cli.dead_letters import DeadLetter

connection = setting_options(*CONNECTION, "dead_letter_topic")
reason_option = click.option("--reason", type=click.Choice(REASONS), help="Only those with it.")


@click.group(
    "dead-letters",
    epilog=examples(
        "fervor dead-letters list --broker kafka:9092",
        "fervor dead-letters resend --broker kafka:9092 --reason no_text_field",
    ),
)
def command() -> None:
    """List the messages that were no review, or send them back."""


@command.command("list")
@reason_option
@click.option("--json", "as_json", is_flag=True, help="JSON Lines, with each value whole.")
@connection
def list_them(settings: Settings, reason: str | None, as_json: bool) -> None:
    """List the dead letters that have not been sent back."""
    from fervor_cli.dead_letters import DeadLetters
    from stream_app.kafka.cluster import Cluster

    count = 0
    with DeadLetters(Cluster(settings)) as letters:
        for letter in letters.waiting(reason):
            click.echo(_as_json(letter) if as_json else _as_text(letter))
            count += 1
    tell(f"Dead letters waiting in {settings.dead_letter_topic}: {count:,}")
    _tell_of_others(letters.of_others)


@command.command("resend")
@reason_option
@connection
def resend(settings: Settings, reason: str | None) -> None:
    """Send dead letters back to the review topic, each once. Mend their cause first."""
    from fervor_cli.dead_letters import DeadLetters
    from stream_app.kafka.cluster import Cluster

    with DeadLetters(Cluster(settings)) as letters:
        sent, cut = letters.send_back(reason)
    tell(f"Sent back to {settings.reviews_topic}: {sent:,}")
    if cut:
        tell(f"Left out, as they were cut to fit: {cut:,}. The `source` header leads to each.")
    _tell_of_others(letters.of_others)


def _tell_of_others(count: int) -> None:
    if count:
        tell(f"Left alone, as other deployments': {count:,}. Their --group selects them.")


def _as_text(letter: "DeadLetter") -> str:
    start = (letter.message.value() or b"")[:200].decode(errors="backslashreplace")
    return printable(f"{letter.reason}  {letter.source}\n  {letter.detail}\n  {start!r}")


def _as_json(letter: "DeadLetter") -> str:
    return json.dumps(
        {
            "reason": letter.reason,
            "detail": letter.detail,
            "source": json.loads(letter.source or "null"),
            "truncated": letter.truncated,
            "value_base64": base64.b64encode(letter.message.value() or b"").decode(),
        }
    )
