"""Review text on a terminal stays text."""

import re

import click

# Colour codes, control characters but for the line end, marks that reverse text, half an emoji.
CONTROLS = re.compile(
    "\x1b\\[[0-9;]*m|[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """`text` with spaces for what a terminal would obey. Its length stays the same."""
    return text if text.isprintable() else CONTROLS.sub(lambda match: " " * len(match[0]), text)


def one_line(text: str) -> str:
    return printable(text.replace("\n", " "))


def tell(message: str) -> None:
    """Messages go to standard error, as standard output is for data."""
    click.echo(printable(message), err=True)
