"""From what was read to sentences, the same way for the commands and the Python API."""

import dataclasses
import itertools
import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from amrjax.errors import AmrjaxError, InputError
from amrjax.features.batch import Features
from amrjax.features.featuriser import Featuriser
from amrjax.features.protocol import apply_protocol
from amrjax.graphs.amr import Fault
from amrjax.graphs.formats import FORMATS
from amrjax.graphs.reading import Entry
from amrjax.settings import MAX_BEAM, SearchSettings, Settings

if TYPE_CHECKING:
    from amrjax.decoding.generator import Sentence
    from amrjax.storage.model_folder import Trained

log = logging.getLogger(__name__)
_CHUNK = 1_024  # Inputs searched together, which bounds memory.


class Request(NamedTuple):
    id: str
    place: str
    features: Features
    warnings: tuple[str, ...]


class Answer(NamedTuple):
    """`sentences` run from best to worst."""

    id: str
    sentences: list["Sentence"]
    warnings: tuple[str, ...]


def require_generator(settings: Settings) -> None:
    if settings.model.translates:
        raise AmrjaxError("this model translates sentences: use translate, not generate")


def require_translator(settings: Settings, has_graphs: bool, argument: str) -> None:
    """`argument` is how the caller's user gives graphs."""
    if not settings.model.translates:
        raise AmrjaxError("this model writes text from graphs: use generate, not translate")
    if settings.graph_files and not has_graphs:
        kind = FORMATS[settings.graph_files].description
        raise AmrjaxError(f"this model needs {kind}, one for each sentence: give {argument}")
    if has_graphs and not settings.graph_files:
        log.warning("warning: this model takes no graphs, so %s is not read", argument)


def search_settings(settings: Settings, beam: int | None, nbest: int = 1) -> SearchSettings:
    """The model's own, unless a beam is asked for or `nbest` needs a wider one."""
    beam = max(settings.search.beam, nbest) if beam is None else beam
    if not nbest <= beam <= MAX_BEAM:
        raise AmrjaxError(f"a beam of {beam} is not from {nbest}, the n-best size, to {MAX_BEAM}")
    return dataclasses.replace(settings.search, beam=beam)


def make_request(item: Entry | InputError, featuriser: Featuriser) -> Request | InputError:
    """Needs no JAX, so that bad input is refused before that is loaded."""
    if isinstance(item, InputError):
        return item
    try:
        features = featuriser.inputs(apply_protocol(item.example, featuriser.settings))
    except Fault as fault:
        return InputError(item.path, item.line, fault.cause)
    return Request(item.example.id, f"{item.path}:{item.line}", features, item.example.warnings)


def answer(
    model: "Trained", requests: Iterable[Request | InputError], search: SearchSettings
) -> Iterator[Answer | InputError]:
    """One for each request, in order. Errors pass through, and warnings are logged."""
    from amrjax.decoding.generator import generate

    rest = iter(requests)
    while chunk := list(itertools.islice(rest, _CHUNK)):
        inputs = [item.features for item in chunk if isinstance(item, Request)]
        found = iter(generate(model.network, model.params, model.vocabulary.pieces, inputs, search))
        for item in chunk:
            yield _answer(item, next(found)) if isinstance(item, Request) else item


def _answer(request: Request, sentences: list["Sentence"]) -> Answer:
    cut = ("the sentence was cut at the length limit",) * sentences[0].cut
    for warning in (warnings := request.warnings + cut):
        log.warning("%s: warning: %s", request.place, warning)
    return Answer(request.id, sentences, warnings)
