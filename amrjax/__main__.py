"""`python -m amrjax`."""

from amrjax.cli.main import main

main()
