"""The entry point of `amrjax` and of `python -m amrjax`."""

import argparse
import gc
import os
import signal
import sys

from amrjax.runtime.allocator import FOR_SEARCH, FOR_TRAINING, restart_with

# Importing and tracing make millions of objects that stay alive. At Python's usual threshold,
# searching them for garbage takes a tenth of that time.
GARBAGE_THRESHOLD = 50_000
_TRAIN = ("train", "demo", "sweep")
_JOBS = ("generate", "translate", "parse", "rewrite")


def run(*command: str) -> None:
    """Runs an `amrjax` command as the main program of this process.

    The words of `command` are put before the process's own command-line arguments.
    """
    gc.set_threshold(GARBAGE_THRESHOLD)
    arguments = sys.argv[1:]
    if command:  # `--import` belongs before the command's name.
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--import", dest="files", action="append", default=[])
        imports, others = parser.parse_known_args(arguments)
        arguments = [*(f"--import={path}" for path in imports.files), *command, *others]
    words = (x for x in arguments if not x.startswith("-") and not x.endswith(".py"))
    if (name := next(words, None)) in _TRAIN:
        restart_with(FOR_TRAINING)
    elif name in (*_JOBS, "serve", "evaluate"):
        restart_with(FOR_SEARCH)
    if name in (*_TRAIN, *_JOBS):
        # Unlike Python's own handler, this one also stops a long compilation or search.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _keep_native_messages_out_of_results()
    from amrjax.cli.main import main  # It takes a second, which a restart would spend twice.

    main(arguments)


def _keep_native_messages_out_of_results() -> None:
    """Sends to standard error what a library's C code prints, as the solver HiGHS can."""
    if sys.stdout and sys.stdout is sys.__stdout__ and sys.stderr:
        results = os.dup(1)
        os.dup2(2, 1)
        # As the original stream, it outlives a closed pipe in silence.
        sys.stdout = sys.__stdout__ = os.fdopen(results, "w", buffering=1)  # type: ignore[misc]


if __name__ == "__main__":
    run()
