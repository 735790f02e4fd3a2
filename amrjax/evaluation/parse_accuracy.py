"""A model's back-parsing accuracy on the references, and its correlation with sentence BLEU.

This is Table 6 of Bai et al.
"""

import statistics
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from amrjax.decoding.word_parse import WordParse
from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.study import Run
from amrjax.features.projection import project_arcs
from amrjax.graphs.example import Example

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel


def parse_accuracy(run: Run, scorer: Scorer) -> dict[str, Any]:
    """Measures how accurately a model predicts each reference word's node and edge.

    There is a result under `node` and `edge` if the model makes that prediction, and under `joint`
    if it makes both. Each result has the `accuracy` over all words in percent, the `pearson`
    correlation of sentence accuracy with sentence BLEU, and the (accuracy, BLEU) `points` behind
    that correlation.
    """
    assert run.model is not None
    bleu = scorer.bleu(sentence_level=True)
    hypotheses = scorer.preprocess(run.sentences)
    references = scorer.preprocess([example.target or "" for example in run.examples])
    scores = [
        bleu.sentence_score(a, [b]).score for a, b in zip(hypotheses, references, strict=True)
    ]
    correct = list(_correctness(run.model, run.examples))
    results = {}
    for kind in correct[0]:
        words = [x[kind] for x in correct]
        points = [(100 * statistics.fmean(x), y) for x, y in zip(words, scores, strict=True) if x]
        accuracy = 100 * sum(map(sum, words)) / max(sum(map(len, words)), 1)
        results[kind] = {"accuracy": accuracy, "pearson": _pearson(points), "points": points}
    return results


def correct_nodes(example: Example, parse: WordParse) -> list[bool]:
    """Returns, for each word, whether the node that it attends to most is a gold-aligned node.

    A word with no gold alignment is correct if it attends most to no node, that is, to NULL.
    """
    links, predicted = set(example.links or ()), dict(parse.alignment())
    aligned = {word for word, _ in links}
    return [
        (word, predicted[word]) in links if word in predicted else word not in aligned
        for word, pieces in enumerate(parse.positions)
        if pieces
    ]


def correct_edges(example: Example, parse: WordParse) -> list[bool]:
    """Returns whether each word's likeliest arc, with its likeliest label, is a gold arc.

    A self-loop is correct for a word that has no gold arc to an earlier word.
    """
    arcs, labels = parse.forced.arcs, parse.forced.labels
    assert example.graph and arcs is not None and labels is not None
    projected = project_arcs(example.graph, example.links or (), parse.positions)
    gold = {(x.later, x.earlier, parse.relations.label(x.label)) for x in projected}
    has_arc = {arc.later for arc in projected}
    best = (
        (pieces.start, int(arcs[pieces.start].argmax())) for pieces in parse.positions if pieces
    )
    return [
        a not in has_arc if a == b else (a, b, int(labels[a, b].argmax()) + 1) in gold
        for a, b in best
    ]


def _correctness(
    model: "TrainedModel", examples: Sequence[Example]
) -> Iterator[dict[str, list[bool]]]:
    """Yields, for each example, three flags for each word.

    They say whether its predicted node is correct, whether its predicted edge is, and whether both
    are. A model with only one of the two prediction heads gets only that head's flag.
    """
    heads = model.settings.model
    aligned = [model.vocabulary.aligner.align(x) if x.links is None else x for x in examples]
    for example, parse in zip(aligned, model.align(aligned), strict=True):
        correct = {"node": correct_nodes(example, parse)} if heads.node_prediction else {}
        correct |= {"edge": correct_edges(example, parse)} if heads.edge_prediction else {}
        if len(correct) == 2:
            correct["joint"] = list(map(all, zip(*correct.values(), strict=True)))
        yield correct


def _pearson(points: list[tuple[float, float]]) -> float | None:
    """Returns Pearson's correlation of the points, or None if it is undefined."""
    try:
        return statistics.correlation([x for x, _ in points], [y for _, y in points])
    except statistics.StatisticsError:  # Too few, or one side is constant.
        return None
