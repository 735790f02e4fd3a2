"""The command `cache`, which shows and clears what amrjax keeps on disk."""

from typing import Annotated

import typer
from tabulate import tabulate
from typer import Argument, Option

from amrjax.runtime import cache_limit
from amrjax.runtime.cache import cache_dir

app = typer.Typer()


@app.command()
def cache(
    context: typer.Context,
    kinds: Annotated[
        list[str] | None, Argument(metavar="[KIND ...]", help="By default, all kinds.")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Delete them. Let no job be running.")] = False,
) -> None:
    """Show the size of the cached data and compiled programs, or delete them."""
    chosen = kinds or cache_limit.KINDS
    if unknown := [x for x in chosen if x not in cache_limit.KINDS]:
        context.fail(f"{unknown[0]!r} is not one of {', '.join(cache_limit.KINDS)}.")
    limit = cache_limit.size_limit()
    if clear:
        cache_limit.delete(x for x in cache_limit.list_entries() if x.kind in chosen)
    entries = cache_limit.list_entries()
    sizes = {kind: [x.size for x in entries if x.kind == kind] for kind in chosen}
    print(f"{cache_dir('')} holds {sum(x.size for x in entries) / 1e9:.2f} of {limit / 1e9:g} GB\n")
    rows = [(kind, len(own), sum(own) / 1e6) for kind, own in sizes.items()]
    print(tabulate(rows, ["Kind", "Entries", "MB"], floatfmt=",.1f"))
