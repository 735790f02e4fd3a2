"""The same as `amrjax evaluate`. See `python launch/evaluate.py --help`."""

import sys

from amrjax.cli.main import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
