"""The errors that a user can cause. Commands print them without a traceback."""


class AmrjaxError(Exception):
    """Raised for a mistake in a config, a model folder or a command."""


class InputError(AmrjaxError):
    """Raised for a mistake in an input.

    Attributes:
        path: The file, or the item of a list, such as `graphs[3]`.
        line: The line, counted from 1, or None if the mistake has no one line.
        cause: What is wrong.
        id: The id of the input's row, or empty if it has none.
    """

    def __init__(self, path: str, line: int | None, cause: str, id: str = "") -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause, self.id = path, line, cause, id

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class UnusableInput(InputError):
    """An input that is over a limit, or a line that is no text. It does not stop the others."""


class RecordError(Exception):
    """Raised for a malformed graph or sentence, by code that does not know which file it is in.

    The file's reader turns it into an `InputError`, adding the path and, if it is missing, the line
    number.
    """

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause, self.line = cause, line


class OverLimit(RecordError):
    """Raised for a graph or a sentence that is well formed, but too large."""


class Interrupted(BaseException):
    """Raised after training has been stopped by a signal and has saved its checkpoint."""

    def __init__(self, signal: int) -> None:
        super().__init__(signal)
        self.signal = signal
