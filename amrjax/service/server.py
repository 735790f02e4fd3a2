"""Runs the service until it is stopped."""

import logging

import uvicorn

from amrjax.pipelines import base
from amrjax.service.app import make_app
from amrjax.service.models import Models


def serve(parser: str, generator: str, host: str, port: int) -> None:
    """Listens at an address. Users' text and its warnings go to them, and not to the log."""
    base.log.setLevel(logging.ERROR)
    uvicorn.run(make_app(Models(parser, generator), host), host=host, port=port, access_log=False)
