"""The ways in which a generator with `model.layout=annotated` is shown one training pair.

It sees the graph bare, or with all or some of its grammar. It writes the whole sentence, or fills
gaps in it. Gaps over the verbs of real sentences teach negation and tense.
"""

import dataclasses
import random
from collections.abc import Sequence

from amrjax.english.gap_places import GapPlaces
from amrjax.english.gaps import Gapped, gap_marker
from amrjax.graphs.example import Example, Link, Span
from amrjax.graphs.grammar import GROUPS, Tags, features_of_nodes, has_tense
from amrjax.graphs.graph import Graph

_VIEWS = {"bare": 32, "grammar": 27, "some grammar": 7, "tense": 6, "gaps": 28}
_GAPS = {"verb group": 45, "arguments": 22, "words": 20, "phrase": 13}
_WEIGHT_OF_A_NEGATION, _SHARE_WITH_AN_EMPTY_GAP, _SHARE_WITH_FUNCTION_WORDS = 4, 0.15, 0.5


def with_grammar_of_words(example: Example, tags: Sequence[Tags]) -> Example:
    """Gives an aligned example's nodes the features of their words, as the parser does."""
    graph = example.graph
    assert graph is not None and example.links is not None
    spans: dict[int, Span] = {}
    for token, node in sorted(example.links, key=lambda link: link[::-1]):
        if node not in graph.literals:
            start, end = example.tokens[token]
            spans[node] = (spans.get(node, (start, end))[0], end)
    features = features_of_nodes(spans, dict(zip(example.tokens, tags, strict=True)))
    return dataclasses.replace(example, graph=graph.with_grammar(features))


def random_view(example: Example, generator: random.Random) -> Example:
    """Returns an aligned example that has its grammar in one of the views."""
    graph = example.graph
    assert graph is not None
    view = _choose(_VIEWS, generator)
    is_negated = any(edge.role == ":polarity" for edge in graph.edges)
    if view == "gaps" or (view == "grammar" and is_negated and generator.random() < 0.5):
        gapped = _random_gaps(GapPlaces(example), generator)
        view = "some grammar" if generator.random() < 0.15 else "grammar"
        example = _filling(example, gapped) if gapped.gaps and "#" not in gapped.text else example
    return dataclasses.replace(example, graph=_with_hidden_grammar(graph, view, generator))


def _choose(weights: dict[str, int], generator: random.Random) -> str:
    return generator.choices([*weights], [*weights.values()])[0]


def _with_hidden_grammar(graph: Graph, view: str, generator: random.Random) -> Graph:
    tags = dict(enumerate(graph.grammar))
    if view == "bare":
        tags = {}
    elif view == "tense":  # As `--tense` gives it: the main clause's tense, and nothing else.
        first = [node for node in tags if has_tense(tags[node])][:1]
        tags = {node: tuple(x for x in tags[node] if x in GROUPS["tense"]) for node in first}
    elif view == "some grammar":
        tags = {node: own for node, own in tags.items() if generator.random() < 0.5}
    return graph.with_grammar(tags)


def _random_gaps(places: GapPlaces, generator: random.Random) -> Gapped:
    graph, kind, tokens = places.graph, _choose(_GAPS, generator), set[int]()
    nodes = [node for node in range(len(graph.nodes)) if places.own(node)]
    negated = [
        x.parent for x in graph.edges if (x.role, graph.nodes[x.child]) == (":polarity", "-")
    ]
    predicates = [
        0,
        *(x for x in nodes if has_tense(graph.tags(x))),
        *negated * _WEIGHT_OF_A_NEGATION,
    ]
    transitive = [x for x in nodes if len(places.arguments(x)) > 1]
    if kind == "arguments" and transitive:
        predicate = generator.choice(transitive[:2])
        arguments = generator.sample(places.arguments(predicate), 2)
        tokens = places.verb_group(predicate).union(*map(places.phrase, arguments))
    elif kind in ("words", "phrase") and nodes:
        chosen = generator.choices(nodes[1:] or nodes, k=generator.choice([1, 1, 2]))
        tokens = tokens.union(*map(places.own if kind == "words" else places.phrase, chosen))
    else:
        chosen = generator.choices(predicates, k=generator.choice([1, 1, 1, 2]))
        tokens = tokens.union(*map(places.verb_group, chosen))
    if generator.random() < _SHARE_WITH_FUNCTION_WORDS * (1 if kind != "verb group" else 0.3):
        tokens = places.with_function_words(tokens, after=generator.random() < 0.3)
    has_empty_gap = generator.random() < _SHARE_WITH_AN_EMPTY_GAP and len(places.words) > 1
    return places.gapped(
        tokens, [generator.randrange(len(places.words) - 1)] if has_empty_gap else []
    )


def _filling(example: Example, gapped: Gapped) -> Example:
    """Returns the example whose target is what was cut out, with its tokens and alignments."""
    target, moved = "", dict[int, Span]()
    for number, (start, end) in enumerate(gapped.gaps, 1):
        target = f"{target} {gap_marker(number)}".strip() + " " * (start < end)
        shift, target = len(target) - start, target + gapped.text[start:end]
        inside = (n for n, (a, b) in enumerate(example.tokens) if start <= a < b <= end)
        moved |= {n: (example.tokens[n][0] + shift, example.tokens[n][1] + shift) for n in inside}
    indices = {old: new for new, old in enumerate(moved)}
    links: list[Link] = [(indices[t], node) for t, node in example.links or () if t in indices]
    return dataclasses.replace(
        example, target=target, tokens=(*moved.values(),), links=(*links,), context=gapped.context
    )
