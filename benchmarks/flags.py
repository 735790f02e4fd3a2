"""Precision and recall of the faithfulness flags, on correct sentences and on damaged copies."""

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


class Damage(NamedTuple):
    """The new sentence, and the nodes that a right flag names."""

    text: str
    nodes: frozenset[int]


class Reading(NamedTuple):
    graph: Graph
    matches: Matches
    parse: WordParse


def deletions(example: Example, kind: str) -> Iterator[Damage]:
    """Of a content word that has a concept, of a whole name, or of a word of negation."""
    assert example.graph and example.target and example.links is not None
    words = [word.lower() for word in example.words()]
    for item in contents(example.graph):
        own = sorted({token for token, node in example.links if node in item.nodes})
        if kind == "concept":
            own = [x for x in own if words[x].isalpha() and words[x] not in english.CLOSED_CLASS]
        elif kind == "negation":
            own = [x for x in own if words[x] in _NEGATIONS]
        if item.kind == kind and own:
            text = example.target
            for start, end in (example.tokens[token] for token in reversed(own)):
                text = text[:start] + text[end:]
            gone = frozenset(node for token, node in example.links if token in own)
            yield Damage(" ".join(text.split()), gone)


def swaps(example: Example) -> Iterator[Damage]:
    """Of the phrases of two arguments of one predicate that are things, and not events."""
    graph, text = example.graph, example.target
    assert graph and text
    for a in (edges := [x for x in graph.edges if re.fullmatch(r":ARG\d", x.role)]):
        for b in (x for x in edges if x.parent == a.parent and x.role != a.role):
            first, second = (_phrase(example, edge.child, a.parent) for edge in (a, b))
            if first and second and first[1] <= second[0]:
                (p, q), (r, s) = first, second
                swapped = text[:p] + text[r:s] + text[q:r] + text[p:q] + text[s:]
                yield Damage(swapped, frozenset([a.child, b.child]))


def _phrase(example: Example, top: int, predicate: int) -> tuple[int, int] | None:
    """The characters of a node and all below it, if no other node has a word among them."""
    graph, links = example.graph, example.links
    assert graph and links is not None
    below = {top}
    for edge in graph.edges:  # They are in depth-first order.
        upper, lower = (edge.child, edge.parent) if edge.inverted else (edge.parent, edge.child)
        below |= {lower} if upper in below and lower != predicate else set()
    own, aligned = [token for token, node in links if node in below], {node for _, node in links}
    if graph.word(top) != graph.nodes[top] or not {top, predicate} <= aligned:
        return None
    if any(min(own) <= token <= max(own) for token, node in links if node not in below):
        return None
    start = min(own) - (min(own) > 0 and example.words()[min(own) - 1].lower() in _DETERMINERS)
    return example.tokens[start][0], example.tokens[max(own)][1]


def raised(reading: Reading, kind: str, method: str) -> list[set[int]]:
    """The nodes of each flag of one kind."""
    graph, matches, parse = reading
    if kind == "swap":
        placed: NodeTokens = {}
        for word, node in parse.alignment():
            placed.setdefault(node, []).append(word)
        placed = {"strings": {}, "heads": placed, "both": matches.shared}[method]
        return [set(x.nodes[1:]) for x in flags.turned(graph, placed, parse)]
    found = {
        "strings": matches.missing,
        "heads": flags.dropped_by_heads(graph, parse),
        "both": flags.dropped(matches, parse),
    }[method]
    return [set(item.nodes) for item in found if item.kind == kind]


Trial = tuple[Reading, Reading, frozenset[int]]
"""A sentence intact and damaged, and the nodes that the damage touched."""


def make_trials(model: TrainedModel, paths: Sequence[str]) -> dict[str, list[Trial]]:
    """One damage of each kind, drawn at random, for every sentence that allows it."""
    aligner, chance = model.vocabulary.aligner, random.Random(0)
    entries = (entry for path in paths for entry in raise_first_error(read_aligned_penman(path)))
    examples = [aligner.align(task_of(model.settings).preprocessor(x.example)) for x in entries]
    pairs, plan = [], []
    for example in examples:
        assert example.graph and example.target
        pairs.append(example_with_text(example.graph, example.target))
        intact = len(pairs) - 1
        for kind in KINDS:
            if found := list(swaps(example) if kind == "swap" else deletions(example, kind)):
                text, nodes = chance.choice(found)
                plan.append((kind, intact, len(pairs), nodes))
                pairs.append(example_with_text(example.graph, text))
    readings = [
        Reading(x.graph, match_strings(x.graph, x.words(), aligner), parse)
        for x, parse in zip(pairs, back_parse(model, pairs), strict=True)
        if x.graph
    ]
    return {
        kind: [(readings[a], readings[b], nodes) for k, a, b, nodes in plan if k == kind]
        for kind in KINDS
    }


def rates(trials: Sequence[Trial], flag: Callable[[Reading], list[set[int]]]) -> tuple[float, ...]:
    """Precision and recall. A flagged sentence is a hit only if a flag names the damage."""
    hits = sum(any(x <= nodes for x in flag(damaged)) for _, damaged, nodes in trials)
    flagged = sum(bool(flag(reading)) for trial in trials for reading in trial[:2])
    return hits / flagged if flagged else float("nan"), hits / len(trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="one with both heads")
    parser.add_argument("corpus", nargs="+", help="PENMAN with sentences")
    options = parser.parse_args()
    enable_compilation_cache()
    print("Damage    Pairs", *(f"{method + ' P/R':>13}" for method in METHODS))
    for kind, trials in make_trials(load_model(options.model), options.corpus).items():
        found = [
            rates(trials, lambda x, k=kind, m=method: raised(x, k, m))  # type: ignore[misc]
            for method in METHODS * bool(trials)
        ]
        print(f"{kind:<10}{len(trials):5}", *(f"{p:7.0%}{r:6.0%}" for p, r in found))


if __name__ == "__main__":
    main()
