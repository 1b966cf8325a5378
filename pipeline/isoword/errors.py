"""The one error class."""


class IsowordError(Exception):
    """A problem that the user can mend. The command line prints its message, with no traceback."""
