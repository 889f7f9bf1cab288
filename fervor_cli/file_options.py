"""The options of every command that reads a file of reviews."""

import dataclasses
import functools
import shlex
from collections.abc import Callable
from typing import Any

import click

from fervor.files.layout import ROLES, Layout

FILES = click.Path(exists=True, allow_dash=True)  # each a file, or a folder of them

rate_option = click.option(
    "--rate", type=click.FloatRange(0, min_open=True), metavar="N", help="Reviews a second."
)

OPPOSITES = {"day_first": "--month-first", "zero_is_lowest": "--zero-is-unrated"}
OPTIONS = [
    click.option(
        "--text-column",
        metavar="NAME",
        multiple=True,
        help="The column of the text. Repeat it to join several.",
    ),
    *(
        click.option(f"--{role}-column", metavar="NAME", help=f"The column of the {role}.")
        for role in ROLES[1:]
    ),
    click.option("--brand", metavar="NAME", help="The brand of reviews that name none."),
    click.option(
        "--no-header", is_flag=True, help="The first row is a review; columns are 1, 2..."
    ),
    click.option(
        "--separator",
        type=click.Choice([",", ";", "|", "tab", "none"]),
        metavar="MARK",
        help="Between cells: , ; | tab, or none for one review a line.",
    ),
    click.option("--scale", type=click.IntRange(2), help="The highest possible rating."),
    click.option(
        "--zero-is-lowest/--zero-is-unrated", default=None, help="What a rating of 0 means."
    ),
    click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--encoding", metavar="NAME", help="The encoding, if it is not found right."),
]


class Options(Layout):
    """A layout from the command line, whose messages name flags."""

    def spell(self, **options: object) -> str:
        flags = []
        for name, value in options.items():
            flag = OPPOSITES[name] if value is False else f"--{name.replace('_', '-')}"
            flags.append(flag if isinstance(value, bool) else f"{flag} {shlex.quote(str(value))}")
        return " ".join(flags)


def file_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the options to a command, whose function gets them as one `layout`."""

    @functools.wraps(function)
    def with_layout(**given: Any) -> None:
        fields = {field.name: given.pop(field.name) for field in dataclasses.fields(Layout)}
        function(layout=Options(**fields), **given)

    for option in reversed(OPTIONS):
        with_layout = option(with_layout)
    return with_layout
