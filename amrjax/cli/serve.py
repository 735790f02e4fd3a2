"""The command `serve`."""

from typing import Annotated

import typer
from typer import Option

from amrjax.cli.options import ModelPath
from amrjax.runtime.extras import require_extra
from amrjax.storage.catalogue import GENERATOR, PARSER

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, Option(min=0, max=65_535)] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Anyone who can reach another address can use it.")
    ] = "127.0.0.1",
    model: ModelPath = GENERATOR,
    parser: ModelPath = PARSER,
) -> None:
    """Serve parse, generate and rewrite over HTTP, with a page to try them on."""
    require_extra("serve", "fastapi", "fastapi_offline", "uvicorn")
    from amrjax.service import server  # It loads JAX.

    server.serve(parser, model, host, port)
