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
from amrjax.graphs.graph import Graph
from amrjax.graphs.reading import Entry
from amrjax.settings import MAX_BEAM, MAX_RUN, SearchSettings, Settings

if TYPE_CHECKING:
    from amrjax.decoding.generator import Sentence
    from amrjax.faithfulness.explanation import Explanation
    from amrjax.storage.model_folder import Trained

log = logging.getLogger(__name__)
_CHUNK = 1_024  # Inputs searched together, which bounds memory.


class Request(NamedTuple):
    id: str
    place: str
    features: Features
    graph: Graph | None
    warnings: tuple[str, ...]


class Answer(NamedTuple):
    """`sentences` run from best to worst."""

    id: str
    sentences: list["Sentence"]
    warnings: tuple[str, ...]
    explanations: list["Explanation"]


class Choices(NamedTuple):
    """Keys of `search` that a caller may set. None leaves the model's own."""

    beam: int | None = None
    no_repeat: int | None = None
    require_names: bool | None = None
    rerank: bool | None = None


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


def search_settings(settings: Settings, choices: Choices, nbest: int = 1) -> SearchSettings:
    """Unless a beam is asked for, it is widened to hold `nbest`."""
    beam = max(settings.search.beam, nbest) if choices.beam is None else choices.beam
    if not nbest <= beam <= MAX_BEAM:
        raise AmrjaxError(f"a beam of {beam} is not from {nbest}, the n-best size, to {MAX_BEAM}")
    if not 0 <= (choices.no_repeat or 0) <= MAX_RUN:
        raise AmrjaxError(f"no_repeat is {choices.no_repeat}, and not from 0 to {MAX_RUN}")
    given = {k: x for k, x in choices._replace(beam=beam)._asdict().items() if x is not None}
    return dataclasses.replace(settings.search, **given)


def make_request(item: Entry | InputError, featuriser: Featuriser) -> Request | InputError:
    """Needs no JAX, so that bad input is refused before that is loaded."""
    if isinstance(item, InputError):
        return item
    example = apply_protocol(item.example, featuriser.settings)
    try:
        features = featuriser.inputs(example)
    except Fault as fault:
        return InputError(item.path, item.line, fault.cause)
    return Request(
        example.id, f"{item.path}:{item.line}", features, example.graph, example.warnings
    )


def answer(
    model: "Trained",
    requests: Iterable[Request | InputError],
    search: SearchSettings,
    explained: int = 0,
) -> Iterator[Answer | InputError]:
    """One for each request, in order. Errors pass through, and warnings are logged.

    The best `explained` sentences of each get an explanation.
    """
    from amrjax.faithfulness.explanation import explain, with_text
    from amrjax.writing import write

    model = dataclasses.replace(model, settings=dataclasses.replace(model.settings, search=search))
    rest = iter(requests)
    while chunk := list(itertools.islice(rest, _CHUNK)):
        good = [item for item in chunk if isinstance(item, Request)]
        found = write(model, [x.features for x in good], [x.graph for x in good])
        best = [
            with_text(request.graph, sentence.text)
            for request, written in zip(good, found, strict=True)
            for sentence in written.sentences[:explained]
            if request.graph
        ]
        results, told = iter(found), explain(model, best)
        for item in chunk:
            if isinstance(item, InputError):
                yield item
                continue
            sentences, warnings = next(results)
            for warning in (warnings := item.warnings + warnings):
                log.warning("%s: warning: %s", item.place, warning)
            yield Answer(item.id, sentences, warnings, [next(told) for _ in sentences[:explained]])
