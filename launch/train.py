"""The same as `amrjax train`. See `python launch/train.py --help`."""

import sys

from amrjax.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
