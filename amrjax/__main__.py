"""The entry point of `amrjax` and of `python -m amrjax`."""

import argparse
import gc
import signal
import sys

from amrjax.cli.main import main
from amrjax.runtime.huge_pages import restart_with_huge_pages

# Importing and tracing make millions of objects that stay alive. At Python's usual threshold,
# searching them for garbage takes a tenth of that time.
GARBAGE_THRESHOLD = 50_000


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
    if next(words, None) in ("train", "demo", "sweep"):
        restart_with_huge_pages()
        # Unlike Python's own handler, this one also stops a long compilation.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    main(arguments)


if __name__ == "__main__":
    run()
