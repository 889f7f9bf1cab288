"""A module for each subcommand. `--help` imports them all, so each imports what is slow late."""
