"""From graphs to final sentences: search, then the `search.*` keys that look at what it wrote."""

from collections.abc import Sequence
from typing import NamedTuple

from amrjax.decoding.generator import Sentence, generate
from amrjax.faithfulness import names
from amrjax.faithfulness.explanation import explain, with_text
from amrjax.features.batch import Features
from amrjax.features.spellings import spell
from amrjax.graphs.graph import Graph
from amrjax.storage.model_folder import Trained

_PRICES = (8, 16, 32, 64, 128)  # In nats. The least that works leaves a name where it fits best.
_LACKING, _FAULT = 100.0, 2.0  # What each takes from a sentence's score.


class Written(NamedTuple):
    """`sentences` run from best to worst, and `warnings` are about the best."""

    sentences: list[Sentence]
    warnings: tuple[str, ...]


def write(
    model: Trained, inputs: Sequence[Features], graphs: Sequence[Graph | None]
) -> list[Written]:
    """One for each input, under `model.settings.search`."""
    search, pieces = model.settings.search, model.vocabulary.pieces
    beams = generate(model.network, model.params, pieces, inputs, search)
    if model.settings.model.translates:
        return [Written(beam, _cut(beam[0])) for beam in beams]
    amrs = [graph for graph in graphs if graph]
    if search.require_names:
        beams = _with_names(model, inputs, amrs, beams)
    beams = [
        [x._replace(text=names.restore(graph, x.text, pieces)) for x in beam]
        for graph, beam in zip(amrs, beams, strict=True)
    ]
    if search.rerank:
        beams = _reranked(model, amrs, beams)
    return [Written(x, _warnings(model, graph, x[0])) for graph, x in zip(amrs, beams, strict=True)]


def _with_names(
    model: Trained, inputs: Sequence[Features], graphs: list[Graph], beams: list[list[Sentence]]
) -> list[list[Sentence]]:
    """Searches again, at rising prices, for the graphs whose best sentence lacks a name."""
    search, pieces = model.settings.search, model.vocabulary.pieces

    def lacking(n: int, sentence: Sentence) -> list[str]:
        return names.lacking(graphs[n], sentence.text, model.vocabulary)

    def charged(n: int, beam: list[Sentence]) -> list[Sentence]:
        return _ranked([x._replace(score=x.score - _LACKING * len(lacking(n, x))) for x in beam])

    beams, latest = [charged(*x) for x in enumerate(beams)], dict(enumerate(beams))
    prices: dict[int, dict[str, int]] = {n: {} for n in latest}
    for price in _PRICES:
        if not (again := [n for n in latest if lacking(n, beams[n][0])]):
            break
        for n in again:
            held = (x.text for x in names.required(graphs[n]))
            kept = [x for x in held if pieces.respell(x) in latest[n][0].text]
            raised = dict.fromkeys(lacking(n, latest[n][0]), price)
            prices[n] = dict.fromkeys(kept, _PRICES[0]) | prices[n] | raised
        demands = [spell(prices[n].items(), pieces) for n in again]
        some = [inputs[n] for n in again]
        found = generate(model.network, model.params, pieces, some, search, demands=demands)
        latest = dict(zip(again, found, strict=True))
        for n, beam in latest.items():
            fresh = [x for x in beam if all(x.text != old.text for old in beams[n])]
            beams[n] = _ranked(beams[n] + charged(n, fresh))[: search.beam]
    return beams


def _reranked(
    model: Trained, graphs: list[Graph], beams: list[list[Sentence]]
) -> list[list[Sentence]]:
    pairs = zip(graphs, beams, strict=True)
    told = explain(model, [with_text(graph, x.text) for graph, beam in pairs for x in beam])
    return [
        _ranked([x._replace(score=x.score - _FAULT * next(told).faults) for x in beam])
        for beam in beams
    ]


def _ranked(beam: list[Sentence]) -> list[Sentence]:
    return sorted(beam, key=lambda sentence: -sentence.score)


def _warnings(model: Trained, graph: Graph, best: Sentence) -> tuple[str, ...]:
    misspelled = names.misspelled(graph, best.text, model.vocabulary.pieces)
    told = [f"the model lacks letters of {x!r}, which is not in the sentence" for x in misspelled]
    if model.settings.search.require_names:
        lacking = names.lacking(graph, best.text, model.vocabulary)
        told += [f"search found no place for {x!r}" for x in lacking if x not in misspelled]
    return (*_cut(best), *told)


def _cut(best: Sentence) -> tuple[str, ...]:
    return ("the sentence was cut at the length limit",) * best.cut
