"""What AMR-to-text generation adds to beam search.

It searches again for missing names, restores the spelling of transliterated names, and reranks.
"""

import dataclasses
import functools
from collections.abc import Iterable, Sequence

from amrjax.config.search import SearchSettings
from amrjax.decoding.constraints import RequiredLabels
from amrjax.decoding.drafts import FollowDrafts, WeightedPieces
from amrjax.decoding.search import Hypothesis, search
from amrjax.faithfulness import names
from amrjax.faithfulness.explanation import example_with_text, explain
from amrjax.faithfulness.strings import match_strings
from amrjax.features.batch import Features
from amrjax.features.labels import encode_labels
from amrjax.features.pieces import Pieces
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.graphs.tokens import words_of
from amrjax.storage.model_folder import TrainedModel

Beams = list[list[Hypothesis]]

# The penalties for leaving a name out, in nats. One that is too small leaves the name out, and one
# that is too large forces it in sooner than it fits.
_NAME_PENALTIES = (12, 40)
_MISSING_NAME_COST, _FLAG_COST = 100.0, 2.0  # Each is subtracted from a hypothesis's score.
_MOST_NAME_WARNINGS = 5


def search_with_names(
    model: TrainedModel,
    settings: SearchSettings,
    graphs: Sequence[Graph],
    features: Sequence[Features],
) -> Beams:
    """Runs beam search, and once more for each graph whose best hypothesis lacks a name or number.

    The second search has a row for each of two penalties on leaving that name out. The result
    is each graph's best hypotheses from both searches.
    """
    pieces = model.vocabulary.pieces

    def search_rows(rows: Sequence[tuple[int, dict[str, int]]]) -> Beams:
        tables = [encode_labels(penalties.items(), pieces) for _, penalties in rows]
        inputs = [features[n] for n, _ in rows]
        constraint = RequiredLabels(tables, pieces.continues_word)
        arguments = (
            model.network,
            model.params_for_search(settings),
            pieces,
            inputs,
            settings,
            [constraint],
        )
        return search(*arguments, job_size=len(graphs))

    @functools.cache
    def missing(n: int, text: str) -> list[str]:
        return names.missing_names(graphs[n], text, model.vocabulary)

    def rescored(n: int, beam: Iterable[Hypothesis]) -> list[Hypothesis]:
        return _ranked(_lowered(x, _MISSING_NAME_COST * len(missing(n, x.text))) for x in beam)

    def penalties(n: int, text: str, penalty: int) -> dict[str, int]:
        # Names that are present get a smaller penalty, so that the new search keeps them.
        present = (
            x.text for x in names.required_names(graphs[n]) if pieces.respell(x.text) in text
        )
        kept = dict.fromkeys(present, max(penalty // 2, _NAME_PENALTIES[0]))
        return kept | dict.fromkeys(missing(n, text), penalty)

    # The first search has the constraint too, with no penalties, so that both run one program.
    first = search_rows([(n, {}) for n in range(len(graphs))])
    beams = [rescored(n, beam) for n, beam in enumerate(first)]
    lacking = [n for n, beam in enumerate(beams) if missing(n, beam[0].text)]
    rows = [(n, penalties(n, first[n][0].text, x)) for n in lacking for x in _NAME_PENALTIES]
    for (n, _), beam in zip(rows, search_rows(rows), strict=True):
        new = (x for x in beam if all(x.text != old.text for old in beams[n]))
        beams[n] = _ranked(beams[n] + rescored(n, new))[: settings.beam]
    return beams


def search_near_drafts(
    model: TrainedModel,
    settings: SearchSettings,
    examples: Sequence[Example],
    drafts: Sequence[WeightedPieces],
) -> Beams:
    """Runs beam search, and keeps each graph's sentences close to a draft."""
    pieces, features = model.vocabulary.pieces, [*map(model.featuriser.inputs, examples)]
    beams = search(
        model.network,
        model.params_for_search(settings),
        pieces,
        features,
        settings,
        [FollowDrafts(drafts)],
    )
    return restore_spellings(pieces, [x.graph for x in examples if x.graph], beams)


def restore_spellings(pieces: Pieces, graphs: Sequence[Graph], beams: Beams) -> Beams:
    """Restores the graph's spelling of transliterated node labels, as `Łódź` for `Lodz`."""
    return [
        [dataclasses.replace(x, text=names.restore_spelling(graph, x.text, pieces)) for x in beam]
        for graph, beam in zip(graphs, beams, strict=True)
    ]


def prefer_negations(
    model: TrainedModel, penalty: float, graphs: Sequence[Graph], beams: Beams
) -> Beams:
    """Reranks each graph's hypotheses, with a penalty for each negation that one lacks."""

    def lacking(graph: Graph, text: str) -> int:
        if "-" not in graph.nodes:
            return 0
        missing = match_strings(graph, words_of(text), model.vocabulary.aligner).missing
        return sum(item.kind == "negation" for item in missing)

    return [
        _ranked(_lowered(x, penalty * lacking(graph, x.text)) for x in beam)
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
    """Returns warnings of the names that are misspelled or, if names are required, missing."""
    misspelled = names.misspelled_names(graph, text, model.vocabulary.pieces)
    missing = names.missing_names(graph, text, model.vocabulary) if settings.require_names else []
    warnings = (
        *(f"the model lacks letters of {x!r}, which is not in the sentence" for x in misspelled),
        *(f"search found no place for {x!r}" for x in missing if x not in misspelled),
    )
    if (more := len(warnings) - _MOST_NAME_WARNINGS) > 1:
        return (*warnings[:-more], f"{more} more names and numbers are not in the sentence")
    return warnings


def _lowered(hypothesis: Hypothesis, cost: float) -> Hypothesis:
    return dataclasses.replace(hypothesis, score=hypothesis.score - cost)


def _ranked(beam: Iterable[Hypothesis]) -> list[Hypothesis]:
    return sorted(beam, key=lambda hypothesis: -hypothesis.score)
