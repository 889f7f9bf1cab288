"""`python -m stream_app` is the `fervor` command."""

from stream_app.cli import main

main(prog_name="fervor")
