"""Measures the faithfulness flags' precision and recall, on references and on corrupted copies."""

import argparse
import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from amrjax.alignment import english
from amrjax.alignment.attachment import NodeTokens
from amrjax.alignment.dialects import read_aligned_penman
from amrjax.faithfulness import flags
from amrjax.faithfulness.explanation import example_with_text
from amrjax.faithfulness.parse import WordParse, back_parse
from amrjax.faithfulness.strings import Matches, match_strings
from amrjax.formats.entries import raise_first_error
from amrjax.graphs.content import contents
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.storage.model_folder import TrainedModel, load_model
from amrjax.tasks.registry import task_of

KINDS, METHODS = ("concept", "name", "negation", "swap"), ("strings", "heads", "both")
_NEGATIONS, _DETERMINERS = ("not", "n't", "no", "never"), ("the", "a", "an")


class Corruption(NamedTuple):
    """A corrupted sentence, and the nodes that a correct flag would name."""

    text: str
    nodes: frozenset[int]


class Evidence(NamedTuple):
    """The evidence about one sentence: its graph, its string matches and its back-parse."""

    graph: Graph
    matches: Matches
    parse: WordParse


def deletions(example: Example, kind: str) -> Iterator[Corruption]:
    """Yields copies of the target that lack one concept's words, one name or one negation."""
    assert example.graph and example.target and example.links is not None
    words = [word.lower() for word in example.words()]
    for item in contents(example.graph):
        indices = sorted({token for token, node in example.links if node in item.nodes})
        if kind == "concept":
            indices = [
                x for x in indices if words[x].isalpha() and words[x] not in english.CLOSED_CLASS
            ]
        elif kind == "negation":
            indices = [x for x in indices if words[x] in _NEGATIONS]
        if item.kind == kind and indices:
            text = example.target
            for start, end in (example.tokens[token] for token in reversed(indices)):
                text = text[:start] + text[end:]
            deleted = frozenset(node for token, node in example.links if token in indices)
            yield Corruption(" ".join(text.split()), deleted)


def swaps(example: Example) -> Iterator[Corruption]:
    """Yields copies of the target with two arguments of one predicate swapped.

    Only arguments that are things, rather than events, are swapped.
    """
    graph, text = example.graph, example.target
    assert graph and text
    for a in (edges := [x for x in graph.edges if re.fullmatch(r":ARG\d", x.role)]):
        for b in (x for x in edges if x.parent == a.parent and x.role != a.role):
            first, second = (_phrase(example, edge.child, a.parent) for edge in (a, b))
            if first and second and first[1] <= second[0]:
                (p, q), (r, s) = first, second
                swapped = text[:p] + text[r:s] + text[q:r] + text[p:q] + text[s:]
                yield Corruption(swapped, frozenset([a.child, b.child]))


def _phrase(example: Example, top: int, predicate: int) -> tuple[int, int] | None:
    """Returns the character span of the words of a node and its descendants.

    The result is None if another node has a word among them, if the node is an event, or if it or
    the predicate is unaligned.
    """
    graph, links = example.graph, example.links
    assert graph and links is not None
    below = {top}
    for edge in graph.edges:  # They are in depth-first order.
        upper, lower = (edge.child, edge.parent) if edge.inverted else (edge.parent, edge.child)
        below |= {lower} if upper in below and lower != predicate else set()
    indices = [token for token, node in links if node in below]
    aligned = {node for _, node in links}
    if graph.word(top) != graph.nodes[top] or not {top, predicate} <= aligned:
        return None
    if any(min(indices) <= token <= max(indices) for token, node in links if node not in below):
        return None
    start = min(indices) - (
        min(indices) > 0 and example.words()[min(indices) - 1].lower() in _DETERMINERS
    )
    return example.tokens[start][0], example.tokens[max(indices)][1]


def raised_flags(evidence: Evidence, kind: str, method: str) -> list[set[int]]:
    """Returns the nodes of each flag of one kind that a method raises."""
    graph, matches, parse = evidence
    if kind == "swap":
        node_tokens: NodeTokens = {}
        for word, node in parse.alignment():
            node_tokens.setdefault(node, []).append(word)
        node_tokens = {"strings": {}, "heads": node_tokens, "both": matches.node_words}[method]
        return [set(x.nodes[1:]) for x in flags.swapped_arguments(graph, node_tokens, parse)]
    dropped = {
        "strings": matches.missing,
        "heads": flags.dropped_by_heads(graph, parse),
        "both": flags.dropped(matches, parse),
    }[method]
    return [set(item.nodes) for item in dropped if item.kind == kind]


Trial = tuple[Evidence, Evidence, frozenset[int]]
"""The evidence about a sentence and about its corrupted copy, and the corrupted nodes."""


def make_trials(model: TrainedModel, paths: Sequence[str]) -> dict[str, list[Trial]]:
    """Returns the trials of each kind: one random corruption of every sentence that allows it."""
    aligner, rng = model.vocabulary.aligner, random.Random(0)
    entries = (entry for path in paths for entry in raise_first_error(read_aligned_penman(path)))
    examples = [aligner.align(task_of(model.settings).preprocessor(x.example)) for x in entries]
    pairs, plan = [], []
    for example in examples:
        assert example.graph and example.target
        pairs.append(example_with_text(example.graph, example.target))
        intact = len(pairs) - 1
        for kind in KINDS:
            if corruptions := list(swaps(example) if kind == "swap" else deletions(example, kind)):
                text, nodes = rng.choice(corruptions)
                plan.append((kind, intact, len(pairs), nodes))
                pairs.append(example_with_text(example.graph, text))
    all_evidence = [
        Evidence(x.graph, match_strings(x.graph, x.words(), aligner), parse)
        for x, parse in zip(pairs, back_parse(model, pairs), strict=True)
        if x.graph
    ]
    return {
        kind: [(all_evidence[a], all_evidence[b], nodes) for k, a, b, nodes in plan if k == kind]
        for kind in KINDS
    }


def rates(trials: Sequence[Trial], flag: Callable[[Evidence], list[set[int]]]) -> tuple[float, ...]:
    """Returns precision and recall. A flag is a hit only if it names the corrupted nodes."""
    hits = sum(any(x <= nodes for x in flag(corrupted)) for _, corrupted, nodes in trials)
    flagged = sum(bool(flag(evidence)) for trial in trials for evidence in trial[:2])
    return hits / flagged if flagged else float("nan"), hits / len(trials)


def main() -> None:
    """Prints each method's precision and recall for each kind of corruption."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="one with both heads")
    parser.add_argument("corpus", nargs="+", help="PENMAN with sentences")
    options = parser.parse_args()
    enable_compilation_cache()
    print("Damage    Pairs", *(f"{method + ' P/R':>13}" for method in METHODS))
    for kind, trials in make_trials(load_model(options.model), options.corpus).items():
        results = [
            rates(trials, lambda x, k=kind, m=method: raised_flags(x, k, m))  # type: ignore[misc]
            for method in METHODS * bool(trials)
        ]
        print(f"{kind:<10}{len(trials):5}", *(f"{p:7.0%}{r:6.0%}" for p, r in results))


if __name__ == "__main__":
    main()
