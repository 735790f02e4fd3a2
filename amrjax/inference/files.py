"""Runs models over a file, for `generate`, `translate`, `parse` and `rewrite`."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from amrjax.config.data import BY_SUFFIX, FileLayout
from amrjax.config.search import SearchOptions
from amrjax.formats.entries import raise_first_error
from amrjax.formats.inputs import FileInputs
from amrjax.inference.predict import Prediction, make_request, predict
from amrjax.runtime.errors import InputError
from amrjax.runtime.spool import Spool
from amrjax.storage.manifest import read_model_info
from amrjax.tasks.registry import task_of
from amrjax.tasks.sentence_parser import SentenceParser

if TYPE_CHECKING:
    from amrjax.inference.rewriting.rewriter import Rewritten

log = logging.getLogger(__name__)


def predict_file(
    command: str,
    model_path: str,
    path: str,
    graphs: str | None,
    options: SearchOptions,
    *,
    nbest: int = 1,
    explain: bool = False,
    skip: bool = False,
    layout: FileLayout = BY_SUFFIX,
    parser: str | None = None,
    round_trip: bool = False,
) -> Iterator[Prediction | InputError]:
    """Runs a model on a file, and yields a prediction for each input in it.

    With `skip`, a malformed input yields an error instead of raising it. The whole file is checked
    before JAX and the weights are loaded. The checked inputs wait in a temporary file, so memory
    use does not grow with their number.
    """
    info = read_model_info(model_path)
    task = task_of(info.settings, None if parser is None else SentenceParser(parser))
    task.require_command(command)
    checker = (task.parser or SentenceParser()) if round_trip else None
    graph_file = None if graphs is None else FileInputs(graphs, layout)
    entries = task.read_inputs(FileInputs(path, layout), graph_file, "--graphs", skip)
    settings = options.apply(info.settings.search, nbest)
    checked = (make_request(entry, info) for entry in entries)
    if not (requests := Spool(checked if skip else raise_first_error(checked))):
        log.warning("%s: warning: there is nothing in it", path)
        return

    from amrjax.runtime.compilation import enable_compilation_cache
    from amrjax.storage.model_folder import load_model

    enable_compilation_cache()
    model, skipped = load_model(model_path), 0
    for item in predict(model, requests, settings, nbest, explain, checker):
        if isinstance(item, InputError):
            log.warning("%s (skipped)", item)
            skipped += 1
        yield item
    if skipped:
        log.warning("Bad records skipped: %d of %d", skipped, len(requests))


def rewrite_file(
    path: str, edit: str, model_path: str, parser_path: str, nbest: int
) -> Iterator["Rewritten"]:
    """Rewrites each line of a file with the named edit, and yields a result for each."""
    task_of(read_model_info(model_path).settings).require_command("generate")
    parser = SentenceParser(parser_path)
    if not (items := Spool(FileInputs(path).sentences().items)):
        log.warning("%s: warning: there is nothing in it", path)
        return

    from amrjax.inference.rewriting.rewriter import Rewriter, find_edit
    from amrjax.runtime.compilation import enable_compilation_cache
    from amrjax.storage.model_folder import load_model

    enable_compilation_cache()
    yield from Rewriter(load_model(model_path), parser, find_edit(edit), nbest).rewrite(items)
