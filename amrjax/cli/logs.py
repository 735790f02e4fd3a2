"""Sets up a command's logging. The Python API leaves logging to the program that calls it."""

import logging
import sys

from tqdm import tqdm


class _StderrHandler(logging.Handler):
    """Writes each message to standard error, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:

        tqdm.write(self.format(record), file=sys.stderr)


def set_up_logging() -> None:
    """Sends amrjax's log to standard error, and hides Orbax's duplicate errors on a failed save."""
    log = logging.getLogger("amrjax")
    log.handlers, log.propagate = [_StderrHandler()], False
    log.setLevel(logging.INFO)
    logging.getLogger("absl").addFilter(_is_not_a_repeated_error)
    logging.getLogger("asyncio").addFilter(_is_not_an_abandoned_write)
    if sys.unraisablehook is sys.__unraisablehook__:
        sys.unraisablehook = _ignore_late_writes


def _is_not_a_repeated_error(record: logging.LogRecord) -> bool:
    # Orbax logs a failed write in each of its threads before it raises the error.
    return not record.exc_info


def _is_not_an_abandoned_write(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    return not ("never retrieved" in message and "orbax" in message)


def _ignore_late_writes(unraisable: "sys.UnraisableHookArgs") -> None:
    # After one write fails, TensorStore reports the others to a loop that Orbax has closed.
    if str(unraisable.exc_value) != "Event loop is closed":
        sys.__unraisablehook__(unraisable)
