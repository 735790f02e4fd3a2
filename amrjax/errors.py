"""The errors that a user can cause. Commands print them without a traceback."""


class AmrjaxError(Exception):
    """A mistake in a config, a model folder or a command."""


class InputError(AmrjaxError):
    """A fault in an input, located by its file and, where it has one, its line."""

    def __init__(self, path: str, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = path, line, cause

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"
