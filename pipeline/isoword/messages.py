"""How the command line words progress, warnings and errors. A run reads them back from its jobs' logs."""

import errno
import logging

ERROR_PREFIX = "isoword: error: "
WARNING_PREFIX = "isoword: warning: "


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = WARNING_PREFIX if record.levelno >= logging.WARNING else ""
        return "\n".join(prefix + line for line in super().format(record).splitlines())


def show_progress() -> None:
    """Send isoword's log to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger = logging.getLogger("isoword")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)


def explain(error: Exception) -> str:
    """The message of an error that is no bug."""
    if isinstance(error, MemoryError):
        return f"Out of memory. {error}".strip()
    if not isinstance(error, OSError) or error.strerror is None:
        return str(error)
    advice = (
        ". Free some, and give the same command again." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
    )
    return (f"{error.filename}: " if error.filename else "") + error.strerror + advice
