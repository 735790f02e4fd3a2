"""Measures the faithfulness flags' precision and recall, on references and on corrupted copies."""

import argparse
import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from amrjax.config.search_options import SearchOptions
from amrjax.decoding.word_parse import WordParse
from amrjax.english import word_lists
from amrjax.english.additions import find_additions
from amrjax.english.attachment import NodeTokens
from amrjax.english.omissions import Matches, expected_content, match_strings
from amrjax.english.tokens import words_of
from amrjax.formats.alignments import read_aligned_penman
from amrjax.formats.entries import raise_first_error
from amrjax.graphs.content import Content, contents
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.pipelines import flags
from amrjax.pipelines.explanation import example_with_text
from amrjax.pipelines.parser import Parser
from amrjax.pipelines.round_trip import RoundTrip
from amrjax.runtime.compilation import enable_compilation_cache
from amrjax.storage.catalogue import PARSER
from amrjax.storage.model_folder import load_model
from amrjax.storage.trained_model import TrainedModel
from amrjax.tasks.registry import task_of

KINDS, METHODS = ("concept", "name", "negation", "swap"), ("strings", "heads", "both")
ADDITIONS = ("negation", "name", "number")
_AUXILIARIES = frozenset("is are was were am do does did will would can could should must".split())
_NEW_NAMES = ("Obama", "Zanele Dube", "Lisbon", "Toyota", "Maria", "Kenya")
_NEGATIONS, _DETERMINERS = ("not", "n't", "no", "never"), ("the", "a", "an")


class Corruption(NamedTuple):
    """A corrupted sentence, and the nodes that a correct flag would name."""

    text: str
    nodes: frozenset[int]


class Evidence(NamedTuple):
    """The evidence about one sentence: its graph, its string matches and its back-parse."""

    text: str
    graph: Graph
    matches: Matches
    parse: WordParse


def dropped_by_heads(graph: Graph, parse: WordParse) -> list[Content]:
    """Returns the graph content that the sentence omits, judged by the model's attention alone.

    A node counts as omitted if no word that the model finds probable attends to it.
    """
    support = parse.support().max(0, initial=0)
    return [
        item
        for item in expected_content(graph)
        if support[list(item.nodes)].max() < flags.MIN_SUPPORT
    ]


def deletions(example: Example, kind: str) -> Iterator[Corruption]:
    """Yields copies of the target that lack one concept's words, one name or one negation."""
    assert example.graph and example.target and example.links is not None
    words = [word.lower() for word in example.words()]
    for item in contents(example.graph):
        indices = sorted({token for token, node in example.links if node in item.nodes})
        if kind == "concept":
            indices = [
                x for x in indices if words[x].isalpha() and words[x] not in word_lists.CLOSED_CLASS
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


def with_addition(example: Example, kind: str, rng: random.Random) -> str | None:
    """Returns the target with one more negation, name or number, or None if it has no place.

    A negation follows an auxiliary, a number follows `the`, and a name ends the sentence.
    """
    assert example.target
    text, words = example.target, [word.lower() for word in example.words()]
    places = {
        "negation": [n for n, x in enumerate(words) if x in _AUXILIARIES],
        "number": [n for n, x in enumerate(words) if x == "the"],
        "name": [n for n, x in enumerate(words) if x.isalnum()][-1:],
    }[kind]
    places = [n for n in places if {*words[n + 1 : n + 2]}.isdisjoint(_NEGATIONS)]
    if not places:
        return None
    end = example.tokens[rng.choice(places)][1]
    number, name = rng.choice(["five", str(rng.randint(2, 900))]), rng.choice(_NEW_NAMES)
    added = {"negation": "not", "number": number, "name": f"for {name}"}[kind]
    return f"{text[:end]} {added}{text[end:]}"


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
    _, graph, matches, parse = evidence
    if kind == "swap":
        node_tokens: NodeTokens = {}
        for word, node in parse.alignment():
            node_tokens.setdefault(node, []).append(word)
        node_tokens = {"strings": {}, "heads": node_tokens, "both": matches.node_words}[method]
        return [set(x.nodes[1:]) for x in flags.swapped_arguments(graph, node_tokens, parse)]
    dropped = {
        "strings": matches.missing,
        "heads": dropped_by_heads(graph, parse),
        "both": flags.dropped(matches, parse),
    }[method]
    return [set(item.nodes) for item in dropped if item.kind == kind]


Trial = tuple[Evidence, Evidence, frozenset[int]]
"""The evidence about a sentence and about its corrupted copy, and the corrupted nodes."""


def read_examples(model: TrainedModel, paths: Sequence[str]) -> list[Example]:
    """Returns the files' examples, aligned by the model's aligner."""
    entries = (entry for path in paths for entry in raise_first_error(read_aligned_penman(path)))
    preprocess = task_of(model.settings).preprocessor
    return [model.vocabulary.aligner.align(preprocess(x.example)) for x in entries]


def make_trials(model: TrainedModel, examples: Sequence[Example]) -> dict[str, list[Trial]]:
    """Returns the trials of each kind: one random corruption of every sentence that allows it."""
    aligner, rng = model.vocabulary.aligner, random.Random(0)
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
        Evidence(x.target or "", x.graph, match_strings(x.graph, x.words(), aligner), parse)
        for x, parse in zip(pairs, model.align(pairs), strict=True)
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


def addition_rates(
    model: TrainedModel, examples: Sequence[Example], kind: str
) -> tuple[int, float, float]:
    """Returns the number of pairs with one kind of addition, and the precision and recall."""
    rng, pairs, hits, false_alarms = random.Random(0), 0, 0, 0

    def count(graph: Graph, text: str) -> int:
        matches = match_strings(graph, words := words_of(text), model.vocabulary.aligner)
        return sum(x.kind == kind for x in find_additions(graph, words, matches, model.vocabulary))

    for example in examples:
        assert example.graph and example.target
        if corrupted := with_addition(example, kind, rng):
            before, after = (count(example.graph, x) for x in (example.target, corrupted))
            pairs, hits = pairs + 1, hits + (after > before)
            false_alarms += (before > 0) + (0 < after <= before)
    return pairs, hits / max(hits + false_alarms, 1), hits / max(pairs, 1)


def round_trip_rates(trials: Sequence[Trial], round_trip: RoundTrip) -> tuple[float, ...]:
    """Returns the precision and recall with which the round trip finds swapped arguments."""
    cases = [(evidence.graph, evidence.text) for trial in trials for evidence in trial[:2]]
    verdicts = dict(zip(cases, round_trip.judge(*zip(*cases, strict=True)), strict=True))
    return rates(trials, lambda x: [{*y.nodes[1:]} for y in verdicts[x.graph, x.text].turned])


def main() -> None:
    """Prints each method's precision and recall for each kind of corruption."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="one with both heads")
    parser.add_argument("corpus", nargs="+", help="PENMAN with sentences")
    parser.add_argument("--parser", default=PARSER, help="the model for the round trip")
    options = parser.parse_args()
    enable_compilation_cache()
    model = load_model(options.model)
    examples = read_examples(model, options.corpus)
    print("Damage    Pairs", *(f"{method + ' P/R':>13}" for method in METHODS))
    for kind, trials in (all_trials := make_trials(model, examples)).items():
        results = [
            rates(trials, lambda x, k=kind, m=method: raised_flags(x, k, m))  # type: ignore[misc]
            for method in METHODS * bool(trials)
        ]
        print(f"{kind:<10}{len(trials):5}", *(f"{p:7.0%}{r:6.0%}" for p, r in results))
    if trials := all_trials["swap"]:
        swap_rates = round_trip_rates(
            trials, RoundTrip(Parser(options.parser, SearchOptions(beam=1)), model.vocabulary)
        )
        print("Swaps, by the round trip: P/R {:.0%} {:.0%}".format(*swap_rates))
    for kind in ADDITIONS:
        pairs, precision, recall = addition_rates(model, examples, kind)
        print(f"Added {kind}s, {pairs} pairs: P/R {precision:.0%} {recall:.0%}")


if __name__ == "__main__":
    main()
