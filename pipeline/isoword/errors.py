"""The one error class."""

from collections.abc import Iterator
from contextlib import contextmanager


class IsowordError(Exception):
    """A problem that the user can mend. The command line prints its message, with no traceback."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the file that is at fault before an error's message."""
    try:
        yield
    except IsowordError as error:
        raise IsowordError(f"{place}: {error}") from None


@contextmanager
def reading_stored(name: object, *, kind: str, source: str) -> Iterator[None]:
    """Turn any failure to read one of isoword's own files into a message. `source` says what makes one."""
    with naming(name):
        try:
            yield
        except IsowordError:
            raise
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise IsowordError(f"can't read a {kind} here ({error.strerror}); {source}") from None
        except Exception as error:  # zipfile, JSON and NumPy each fail in many ways on damaged bytes
            raise IsowordError(f"not an isoword {kind}, or a damaged one ({error})") from None
