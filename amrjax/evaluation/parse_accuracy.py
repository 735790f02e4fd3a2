"""How well a model back-parses the references, and how that goes with its BLEU (Bai's Table 6)."""

import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.study import Run
from amrjax.faithfulness.parse import WordParse, back_parse
from amrjax.features.projection import project_arcs
from amrjax.graphs.example import Example
from amrjax.storage.model_folder import TrainedModel


def parse_accuracy(run: Run, scorer: Scorer) -> dict[str, Any]:
    """For `node`, `edge` and `joint`, as far as the model has the heads.

    Each has the `accuracy` over all words in percent, its `pearson` correlation with sentence
    BLEU, and the `points` behind that.
    """
    assert run.model is not None
    bleu = scorer.bleu(of_sentences=True)
    written = scorer.prepared(run.sentences)
    right = scorer.prepared([example.target or "" for example in run.examples])
    scores = [bleu.sentence_score(a, [b]).score for a, b in zip(written, right, strict=True)]
    verdicts = list(_verdicts(run.model, run.examples))
    found = {}
    for kind in verdicts[0]:
        words = [x[kind] for x in verdicts]
        points = [(100 * statistics.fmean(x), y) for x, y in zip(words, scores, strict=True) if x]
        accuracy = 100 * sum(map(sum, words)) / max(sum(map(len, words)), 1)
        found[kind] = {"accuracy": accuracy, "pearson": _pearson(points), "points": points}
    return found


def right_nodes(example: Example, parse: WordParse) -> list[bool]:
    """Whether each word attends most to a node of its own or, if it has none, to no node."""
    links, found = set(example.links or ()), dict(parse.alignment())
    aligned = {word for word, _ in links}
    return [
        (word, found[word]) in links if word in found else word not in aligned
        for word, pieces in enumerate(parse.positions)
        if pieces
    ]


def right_edges(example: Example, parse: WordParse) -> list[bool]:
    """Whether each word's likeliest arc, with its likeliest label, is gold. A self-loop may be."""
    arcs, labels = parse.forced.arcs, parse.forced.labels
    assert example.graph and arcs is not None and labels is not None
    projected = project_arcs(example.graph, example.links or (), parse.positions)
    gold = {(x.later, x.earlier, parse.relations.label(x.label)) for x in projected}
    joined = {arc.later for arc in projected}
    best = (
        (pieces.start, int(arcs[pieces.start].argmax())) for pieces in parse.positions if pieces
    )
    return [
        a not in joined if a == b else (a, b, int(labels[a, b].argmax()) + 1) in gold
        for a, b in best
    ]


def _verdicts(model: TrainedModel, examples: Sequence[Example]) -> Iterator[dict[str, list[bool]]]:
    heads = model.settings.model
    aligned = [model.vocabulary.aligner.align(x) if x.links is None else x for x in examples]
    for example, parse in zip(aligned, back_parse(model, aligned), strict=True):
        found = {"node": right_nodes(example, parse)} if heads.node_prediction else {}
        found |= {"edge": right_edges(example, parse)} if heads.edge_prediction else {}
        if len(found) == 2:
            found["joint"] = list(map(all, zip(*found.values(), strict=True)))
        yield found


def _pearson(points: list[tuple[float, float]]) -> float | None:
    try:
        return statistics.correlation([x for x, _ in points], [y for _, y in points])
    except statistics.StatisticsError:  # Too few, or one side is constant.
        return None
