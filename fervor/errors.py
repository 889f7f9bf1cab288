"""The error that Fervor raises for a mistake that its user can mend."""


class FervorError(Exception):
    """The message names the cause and the fix, and is shown without a traceback."""
