"""Options that several commands share. Those for the settings are made from their declarations."""

import functools
from collections.abc import Callable
from typing import Any

import click

from stream_app.settings import FIELDS, load

Command = Callable[..., Any]

MODEL = ("model", "very_negative_threshold", "very_positive_threshold")
# What any client of the review topic needs.
CONNECTION = (
    *(name for name in FIELDS if name.startswith(("broker", "tls", "sasl"))),
    "group",
    "reviews_topic",
)

spacy_pipeline = click.option(
    "--spacy-pipeline",
    metavar="NAME",
    help="The name or path of the spaCy pipeline that tags adjectives and adverbs.  "
    "[env var: FERVOR_SPACY_PIPELINE; default: the small one of the reviews' language]",
)
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=0,
    metavar="N",
    help="The same seed gives the same result.  [default: 0]",
)


def examples(*lines: str) -> str:
    """An epilog for `--help`, which click leaves unwrapped."""
    return "\n  ".join(["\b\nExamples:", *lines])


def setting_options(*names: str) -> Callable[[Command], Command]:
    """Adds --config and a flag for each named setting. The command gets `settings`."""
    flagged = [name for name in names if FIELDS[name].metadata["flag"]]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_settings(config: str | None, **options: Any) -> Any:
            flags = {name: options.pop(name) for name in flagged}
            return command(settings=load(config, **flags), **options)

        decorated: Command = with_settings
        for name in reversed(flagged):
            decorated = _option(name)(decorated)
        help = "A TOML file of settings. Each is also a variable, such as FERVOR_BROKER."
        return click.option("--config", metavar="FILE", help=help)(decorated)

    return decorate


def _option(name: str) -> Callable[[Command], Command]:
    field, flag = FIELDS[name], name.replace("_", "-")
    help = field.metadata["help"]
    if field.type is bool:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=help)
    if field.default is not None:
        help += f"  [default: {field.default}]"
    return click.option(f"--{flag}", metavar=name.rpartition("_")[2].upper(), help=help)
