"""The same as `amrjax train`. See `python launch/train.py --help`."""

import sys

from amrjax.cli.main import main
from amrjax.huge_pages import restart_with_huge_pages

if __name__ == "__main__":
    restart_with_huge_pages()
    main(["train", *sys.argv[1:]])
