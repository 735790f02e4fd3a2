"""The service's endpoints. Each answers with the objects of its command's `--format jsonl`."""

import asyncio
import json
from collections.abc import Callable, Iterable
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline

from amrjax.config.search_options import SearchOptions
from amrjax.formats.inputs import ListInputs
from amrjax.pipelines.base import Pipeline
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.json_objects import (
    JsonObject,
    parse_object,
    rewriting_object,
    sentence_object,
)
from amrjax.pipelines.parser import Parser
from amrjax.pipelines.results import Result
from amrjax.pipelines.rewriting.rewriter import Rewriter
from amrjax.runtime import programs
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.version import VERSION
from amrjax.service import page_routes
from amrjax.service.batching import Batcher, Item, QueueFull
from amrjax.service.guards import Guards, is_loopback
from amrjax.service.models import Models
from amrjax.service.requests import GenerateRequest, ParseRequest, RewriteRequest

MOST_INPUTS, MOST_WAITING = 256, 2_048


def make_app(models: Models, host: str) -> FastAPI:
    """Returns the application for a server that listens on `host`."""
    app, batcher = (
        FastAPIOffline(title="amrjax", version=VERSION, redoc_url=None),
        Batcher(MOST_WAITING),
    )
    app.add_middleware(Guards, is_local=is_loopback(host))
    app.add_exception_handler(AmrjaxError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)
    app.include_router(page_routes.router)

    async def answer(
        body: ParseRequest | GenerateRequest | RewriteRequest,
        begin: Callable[[], tuple[Pipeline, Iterable[Item]]],
        object_of: Callable[[Result, int], JsonObject],
    ) -> Response:
        options = body.model_dump()
        if (count := len(options.pop("graphs" if "graphs" in options else "texts"))) > MOST_INPUTS:
            raise HTTPException(413, f"{count:,} inputs are over the limit of {MOST_INPUTS}")
        while models.are_loading:
            await asyncio.sleep(0.1)
        if models.failure:
            raise HTTPException(503, str(models.failure))
        pipeline, unread = begin()
        if len(items := await run_in_threadpool(list, unread)) > MOST_WAITING:
            raise HTTPException(
                413, f"{len(items):,} sentences are over the limit of {MOST_WAITING:,}"
            )
        try:
            future = batcher.submit((type(body), *options.items()), pipeline, items)
        except QueueFull:
            raise HTTPException(429, "the queue is full", {"Retry-After": "5"}) from None
        return _json([object_of(x, body.nbest) for x in await asyncio.wrap_future(future)])

    @app.post("/parse")
    async def parse(body: ParseRequest) -> Response:
        """Returns the AMR of each text."""

        def begin() -> tuple[Pipeline, Iterable[Item]]:
            parser = Parser(models.parser, SearchOptions(body.beam), body.nbest, body.date_order)
            return parser, parser.read(ListInputs(body.texts, "texts"), body.split)

        return await answer(body, begin, parse_object)

    @app.post("/generate")
    async def generate(body: GenerateRequest) -> Response:
        """Returns a sentence for each graph."""

        def begin() -> tuple[Pipeline, Iterable[Item]]:
            options = SearchOptions(body.beam, body.no_repeat, body.require_names, body.rerank)
            checker = models.parser if body.round_trip else None
            generator = Generator(models.generator, options, body.nbest, checker, tense=body.tense)
            return generator, generator.read(ListInputs(body.graphs, "graphs"))

        return await answer(body, begin, sentence_object)

    @app.post("/rewrite")
    async def rewrite(body: RewriteRequest) -> Response:
        """Returns each sentence with its meaning edited."""

        def begin() -> tuple[Pipeline, Iterable[Item]]:
            rewriter = Rewriter(models.generator, models.parser, body.edit, body.nbest)
            return rewriter, rewriter.read(ListInputs(body.texts, "texts"))

        return await answer(body, begin, rewriting_object)

    @app.get("/health")
    async def health() -> Response:
        """Says whether the models are `loading`, `compiling`, `ready` or have `failed`."""
        if models.failure:
            return _json({"status": "failed", "detail": str(models.failure)}, 503)
        if models.are_loading:
            return _json({"status": "loading"}, 503)
        status = "compiling" if programs.is_compiling() else "ready"
        return _json({"status": status, "waiting": batcher.waiting})

    return app


def _explain(request: Request, error: Exception) -> Response:
    """Answers a mistake in a request with its cause, and any line."""
    if isinstance(error, RequestValidationError):
        causes = (f"{'.'.join(map(str, x['loc']))}: {x['msg']}" for x in error.errors()[:10])
        return _json({"detail": "; ".join(causes)}, 422)
    cause, line = getattr(error, "cause", str(error)), getattr(error, "line", None)
    return _json({"detail": cause, "line": line}, 422)


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")
