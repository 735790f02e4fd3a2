"""`amrjax`, and `python -m amrjax`."""

import sys

from amrjax.huge_pages import restart_with_huge_pages


def run() -> None:
    if sys.argv[1:2] in (["train"], ["demo"], ["sweep"]):
        restart_with_huge_pages()
    from amrjax.cli.main import main

    main()


if __name__ == "__main__":
    run()
