"""The `fervor` command, run as a user runs it."""

import os
import pty
import sys

from click.testing import CliRunner

from fervor_cli.main import main

FERVOR = [sys.executable, "-m", "fervor_cli"]


def fervor(*arguments, **options):
    """In this process, which spares the start."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def read_terminal(start):
    """All that a process writes to the terminal that `start(terminal)` gives it."""
    ours, theirs = pty.openpty()
    with start(theirs), os.fdopen(ours, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        try:
            while more := screen.read(65536):
                shown += more
        except OSError:  # how Linux says that the other side is closed
            pass
    return shown.decode()
