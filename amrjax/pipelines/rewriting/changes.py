"""Compares a sentence's graph before and after an edit, and opens gaps where it has changed."""

from collections.abc import Iterator

from amrjax.english.gap_places import GapPlaces
from amrjax.english.gaps import Gapped
from amrjax.graphs.grammar import NOUN_FEATURES, with_feature
from amrjax.graphs.graph import Graph
from amrjax.graphs.tenses import main_clauses
from amrjax.pipelines.rewriting.sentence import Version

Request = tuple[Graph, Gapped | None]
"""A graph, and the sentence whose gaps are filled from it, unless a whole one is written."""
_MOVABLE = (":time", ":location", ":condition", ":purpose", ":concession", ":duration", ":manner")


def gaps_for_edit(places: GapPlaces, before: Version, after: Version) -> Gapped | None:
    """Returns the sentence with gaps at what has changed, or None if all of it must be new."""
    if next(iter(before.nodes)) != next(iter(after.nodes)):  # The root is another.
        return None
    tokens, openings = set[int](), list[int]()
    for variable, node in before.nodes.items():
        if variable not in after.nodes:
            tokens |= places.with_function_words(places.own(node))
            continue
        old, new = before.branches(variable), after.branches(variable)
        is_thing, there = _is_noun(places.graph, node), after.nodes[variable]
        features = {*before.graph.tags(node)} ^ {*after.graph.tags(there)}
        if features - NOUN_FEATURES:
            tokens |= places.verb_group(node)
        if features & NOUN_FEATURES or before.graph.nodes[node] != after.graph.nodes[there]:
            tokens |= _noun(places, node) if is_thing else places.verb_group(node)
        for role, value in old.keys() ^ new.keys():
            child = old.get((role, value))
            if role in (":polarity", ":mode"):
                tokens |= places.verb_group(node)
            elif child is not None and child in places.graph.literals:
                tokens |= places.of_constant(child) or places.own(node)
                is_one = (":quant", '"1') in old.keys() ^ new.keys()
                tokens |= _noun(places, node) if is_one and is_thing else set()
            elif child is not None and value in after.nodes:  # An argument has moved.
                tokens |= places.phrase(child) | places.verb_group(node)
            elif child is None and all(role != x for x, _ in old.keys() - new.keys()):
                tokens |= places.own(node) if is_thing else places.verb_group(node)
                openings += sorted(places.phrase(node))[-1:]
        for edge in after.graph.edges:  # A new relative clause is the parent of its noun.
            if edge.child == there and edge.inverted and _is_new(edge.parent, before, after):
                tokens |= places.own(node)
    return places.gapped(tokens, openings) if tokens else None


def _is_new(node: int, before: Version, after: Version) -> bool:
    return all(name not in before.nodes for name, x in after.nodes.items() if x == node)


def _is_noun(graph: Graph, node: int) -> bool:
    return graph.is_thing(node) or not NOUN_FEATURES.isdisjoint(graph.tags(node))


def _noun(places: GapPlaces, node: int) -> set[int]:
    """Returns a noun with its article, and the verb that may have to agree with it."""
    own = places.own(node)
    articles = (x for x in places.phrase(node) if places.words[x] in ("a", "an", "the"))
    tokens = own | set(sorted(x for x in articles if own and x < min(own))[-1:])
    for edge in (x for x in places.graph.edges if x.child == node and not x.inverted):
        verb = places.verb_group(edge.parent) if node in places.arguments(edge.parent) else set()
        tokens |= verb if own and verb and min(own) < min(verb) else set()
    return tokens


def paraphrase_requests(places: GapPlaces) -> Iterator[Request]:
    """Yields the same meaning with its voice changed, with its order free, and all anew."""
    graph, branches = places.graph, places.graph.branches()
    for clause in main_clauses(graph)[:1]:
        arguments = dict(reversed(branches[clause]))
        pair = [places.phrase(arguments[x]) for x in (":ARG0", ":ARG1") if x in arguments]
        if len(pair) == 2 and all(pair) and _is_noun(graph, arguments[":ARG1"]):
            tags = graph.tags(clause)
            other = tuple(
                x for x in with_feature(tags, "passive") if x != "passive" or x not in tags
            )
            tokens = places.with_function_words(places.verb_group(clause).union(*pair))
            grammar = dict(enumerate(graph.grammar)) | {clause: other}
            yield graph.with_grammar(grammar), places.gapped(tokens)
        phrases = (places.phrase(x) for role, x in branches[clause] if role in _MOVABLE)
        for phrase in sorted(filter(None, phrases), key=len)[-1:]:
            yield graph, places.free_to_move(phrase)
    yield graph, None
