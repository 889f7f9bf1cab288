"""`python -m fervor_cli` is the `fervor` command."""

from fervor_cli.main import main

main(prog_name="fervor")
