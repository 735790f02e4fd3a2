"""The steps of AMR-to-text generation that follow the first beam search.

They search again for missing names, restore the spelling of transliterated names, and rerank.
"""

import dataclasses
from collections.abc import Iterable, Sequence

from amrjax.config.search import SearchSettings
from amrjax.decoding.constraints import RequiredLabels
from amrjax.decoding.search import Hypothesis, search
from amrjax.faithfulness import names
from amrjax.faithfulness.explanation import example_with_text, explain
from amrjax.features.batch import Features
from amrjax.features.labels import encode_labels
from amrjax.features.pieces import Pieces
from amrjax.graphs.graph import Graph
from amrjax.storage.model_folder import TrainedModel

Beams = list[list[Hypothesis]]

# The penalties for leaving a name out, in nats. Search uses the smallest that makes the name
# appear, because a larger one forces the name in sooner than it fits.
_NAME_PENALTIES = (8, 16, 32, 64, 128)
_MISSING_NAME_COST, _FLAG_COST = 100.0, 2.0  # Each is subtracted from a hypothesis's score.


def require_names(
    model: TrainedModel,
    settings: SearchSettings,
    graphs: Sequence[Graph],
    features: Sequence[Features],
    beams: Beams,
) -> Beams:
    """Repeats beam search for each graph whose best hypothesis lacks a name or a number.

    Each new search puts a larger penalty on leaving that name out. The result is each graph's best
    hypotheses from all the searches.
    """
    pieces = model.vocabulary.pieces

    def missing(n: int, hypothesis: Hypothesis) -> list[str]:
        return names.missing_names(graphs[n], hypothesis.text, model.vocabulary)

    def rescored(n: int, beam: list[Hypothesis]) -> list[Hypothesis]:
        return _ranked(_lowered(x, _MISSING_NAME_COST * len(missing(n, x))) for x in beam)

    beams, latest = [rescored(*x) for x in enumerate(beams)], dict(enumerate(beams))
    penalties: dict[int, dict[str, int]] = {n: {} for n in latest}
    for penalty in _NAME_PENALTIES:
        if not (again := [n for n in latest if missing(n, beams[n][0])]):
            break
        for n in again:
            # Names that are present get the lowest penalty, so that the new search keeps them.
            required = (x.text for x in names.required_names(graphs[n]))
            present = [x for x in required if pieces.respell(x) in latest[n][0].text]
            raised = dict.fromkeys(missing(n, latest[n][0]), penalty)
            penalties[n] = dict.fromkeys(present, _NAME_PENALTIES[0]) | penalties[n] | raised
        tables = [encode_labels(penalties[n].items(), pieces) for n in again]
        inputs, constraint = (
            [features[n] for n in again],
            RequiredLabels(tables, pieces.continues_word),
        )
        searched = search(model.network, model.params, pieces, inputs, settings, [constraint])
        latest = dict(zip(again, searched, strict=True))
        for n, beam in latest.items():
            new = [x for x in beam if all(x.text != old.text for old in beams[n])]
            beams[n] = _ranked(beams[n] + rescored(n, new))[: settings.beam]
    return beams


def restore_spellings(pieces: Pieces, graphs: Sequence[Graph], beams: Beams) -> Beams:
    """Restores the graph's spelling of transliterated node labels, as `Łódź` for `Lodz`."""
    return [
        [dataclasses.replace(x, text=names.restore_spelling(graph, x.text, pieces)) for x in beam]
        for graph, beam in zip(graphs, beams, strict=True)
    ]


def rerank(model: TrainedModel, graphs: Sequence[Graph], beams: Beams) -> Beams:
    """Reranks each graph's hypotheses, penalising omissions, additions and swaps."""
    pairs = zip(graphs, beams, strict=True)
    explanations = explain(model, [example_with_text(g, x.text) for g, beam in pairs for x in beam])
    return [
        _ranked(_lowered(x, _FLAG_COST * next(explanations).faults) for x in beam) for beam in beams
    ]


def name_warnings(
    model: TrainedModel, settings: SearchSettings, graph: Graph, text: str
) -> tuple[str, ...]:
    """Returns a warning for each name that is misspelled or, if names are required, missing."""
    misspelled = names.misspelled_names(graph, text, model.vocabulary.pieces)
    missing = names.missing_names(graph, text, model.vocabulary) if settings.require_names else []
    return (
        *(f"the model lacks letters of {x!r}, which is not in the sentence" for x in misspelled),
        *(f"search found no place for {x!r}" for x in missing if x not in misspelled),
    )


def _lowered(hypothesis: Hypothesis, cost: float) -> Hypothesis:
    return dataclasses.replace(hypothesis, score=hypothesis.score - cost)


def _ranked(beam: Iterable[Hypothesis]) -> list[Hypothesis]:
    return sorted(beam, key=lambda hypothesis: -hypothesis.score)
