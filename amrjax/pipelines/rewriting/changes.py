"""Compares a sentence's graph before and after an edit, and opens gaps where it has changed."""

from collections import Counter

from amrjax.english.gap_places import GapPlaces
from amrjax.english.gaps import Gapped
from amrjax.english.word_lists import AUXILIARIES
from amrjax.graphs.grammar import NOUN_FEATURES
from amrjax.pipelines.rewriting.sentence import Version


def gaps_for_edit(places: GapPlaces, before: Version, after: Version) -> list[Gapped | None]:
    """Returns the sentence with gaps at what has changed, or None if all of it must be new.

    A generator may reword a predicate in a gap, so a second choice has gaps at auxiliaries alone.
    """
    if next(iter(before.nodes)) != next(iter(after.nodes)):  # The root is another.
        return [None]
    tokens, openings = set[int](), list[int]()
    for variable, node in before.nodes.items():
        if variable not in after.nodes:
            tokens |= places.with_function_words(places.own(node))
            continue
        old, new = before.branches(variable), after.branches(variable)
        is_thing, there = places.is_noun(node), after.nodes[variable]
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
    auxiliaries = {x for x in tokens if places.words[x] in AUXILIARIES | {"not", "n't"}}
    has_two = auxiliaries and auxiliaries != tokens and before.nodes.keys() == after.nodes.keys()
    choices = [tokens, auxiliaries] if has_two else [tokens]
    return [places.gapped(x, openings) if x else None for x in choices]


def swapped_arguments(before: Version, after: Version) -> tuple[int, list[int]] | None:
    """Returns the predicate and its two arguments, if all that an edit did was to exchange them."""
    has_the_same_labels = Counter(before.graph.nodes) == Counter(after.graph.nodes)
    if not has_the_same_labels or before.nodes.keys() != after.nodes.keys():
        return None
    old, new = ({(x, *y) for x in v.nodes for y in v.branches(x)} for v in (before, after))
    if len(gone := sorted(old - new)) != 2:
        return None
    (above, role, first), (other, second_role, second) = gone
    if new - old != {(above, role, second), (other, second_role, first)} or above != other:
        return None
    pair = [before.nodes[x] for x in (first, second) if x in before.nodes]
    return (before.nodes[above], pair) if len(pair) == 2 else None


def _is_new(node: int, before: Version, after: Version) -> bool:
    return all(name not in before.nodes for name, x in after.nodes.items() if x == node)


def _noun(places: GapPlaces, node: int) -> set[int]:
    """Returns a noun with its article, and the verb that may have to agree with it."""
    own = places.own(node)
    articles = (x for x in places.phrase(node) if places.words[x] in ("a", "an", "the"))
    tokens = own | set(sorted(x for x in articles if own and x < min(own))[-1:])
    for edge in (x for x in places.graph.edges if x.child == node and not x.inverted):
        verb = places.verb_group(edge.parent) if node in places.arguments(edge.parent) else set()
        tokens |= verb if own and verb and min(own) < min(verb) else set()
    return tokens
