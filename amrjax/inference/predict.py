"""Checks a model's inputs, and then decodes them with beam search. Only decoding needs JAX."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from amrjax.config.search import SearchSettings
from amrjax.features.batch import Features
from amrjax.formats.entries import Entry
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.runtime.errors import InputError, RecordError
from amrjax.runtime.progress import part_of
from amrjax.runtime.spool import Spool
from amrjax.storage.manifest import ModelInfo
from amrjax.tasks.registry import task_of
from amrjax.tasks.sentence_parser import SentenceParser

if TYPE_CHECKING:
    from amrjax.decoding.search import Hypothesis
    from amrjax.faithfulness.explanation import Explanation
    from amrjax.storage.model_folder import TrainedModel

log = logging.getLogger(__name__)
_CHUNK = 1_024  # This many inputs are searched together, which bounds memory.


class Request(NamedTuple):
    """One input that has been checked and turned into arrays, ready for beam search.

    `place` is the input's file and line, for warnings.
    """

    place: str
    example: Example
    features: Features


class Prediction(NamedTuple):
    """The result for one input: its hypotheses, best first, and any warnings.

    If asked for, `explanations` has the alignments and apparent errors of each.
    `source` is the input sentence, if there is one.
    """

    id: str
    hypotheses: list["Hypothesis"]
    warnings: tuple[str, ...]
    explanations: list["Explanation"]
    source: str | None = None


def make_request(item: Entry | InputError, model: ModelInfo) -> Request | InputError:
    """Preprocesses one input and turns it into arrays, ready for beam search.

    If the input is too long for the model, it returns an `InputError` without raising it. If `item`
    is an error from reading the file, it is returned unchanged.
    """
    if isinstance(item, InputError):
        return item
    example = task_of(model.settings).preprocessor(item.example)
    try:
        return Request(f"{item.path}:{item.line}", example, model.featuriser.inputs(example))
    except RecordError as error:
        return InputError(item.path, item.line, error.cause)


def predict(
    model: "TrainedModel",
    requests: Sequence[Request | InputError] | Spool[Request | InputError],
    settings: SearchSettings,
    nbest: int = 1,
    explain: bool = False,
    parser: SentenceParser | None = None,
) -> Iterator[Prediction | InputError]:
    """Decodes each prepared input, logs its warnings, and yields the predictions in order.

    An error among the inputs is yielded unchanged. Each input keeps its `nbest` best hypotheses.
    With `explain`, each of those also gets an `Explanation`. With a `parser`, they are chosen and
    judged by the round trip.
    """
    task, rest = task_of(model.settings.with_search(settings)), iter(requests)
    for start in range(0, len(requests), _CHUNK):
        chunk = list(itertools.islice(rest, _CHUNK))
        valid = [item for item in chunk if isinstance(item, Request)]
        with part_of(len(requests), done=start):
            outputs = task.decode(model, [x.example for x in valid], [x.features for x in valid])
        beams, graphs = [x.hypotheses for x in outputs], [x.example.graph for x in valid]
        explanations: Iterator[Explanation] = iter(())
        if parser or explain:
            beams, explanations = _check(
                model, [*filter(None, graphs)], beams, nbest, explain, parser
            )
        results = zip(beams, (x.warnings for x in outputs), strict=True)
        for item in chunk:
            if isinstance(item, InputError):
                yield item
                continue
            hypotheses, warnings = next(results)
            for warning in (warnings := item.example.warnings + warnings):
                log.warning("%s: warning: %s", item.place, warning)
            best = hypotheses[:nbest]
            own = [next(explanations) for _ in best if explain]
            yield Prediction(item.example.id, best, warnings, own, item.example.source)


def _check(
    model: "TrainedModel",
    graphs: Sequence[Graph],
    beams: list[list["Hypothesis"]],
    nbest: int,
    explain: bool,
    parser: SentenceParser | None,
) -> tuple[list[list["Hypothesis"]], Iterator["Explanation"]]:
    """Returns the beams, after the round trip if there is a parser, and any explanations."""
    from amrjax.faithfulness import explanation

    if parser:
        from amrjax.inference.round_trip import RoundTrip, with_verdict

        round_trip = RoundTrip(parser, model.vocabulary)
        judged = round_trip.judge_beams(
            graphs, [x[:nbest] for x in round_trip.rerank(graphs, beams)]
        )
        beams = [[hypothesis for hypothesis, _ in beam] for beam in judged]
    if not explain:
        return beams, iter(())
    top = [(g, x.text) for g, beam in zip(graphs, beams, strict=True) for x in beam[:nbest]]
    explanations = explanation.explain(model, [explanation.example_with_text(*x) for x in top])
    if parser:
        verdicts = (verdict for beam in judged for _, verdict in beam)
        explanations = map(with_verdict, explanations, (graph for graph, _ in top), verdicts)
    return beams, explanations
