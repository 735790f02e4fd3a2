"""Makes a pair with an unlikely meaning from a real one, in the graph and the sentence alike.

A model that trains on "The bone ate the dog" learns to follow its input, and not its expectation.
"""

import dataclasses
import itertools
import random
import re
from collections.abc import Iterator, Sequence

from amrjax.english.omissions import whole_word_pattern
from amrjax.english.value_words import number_in_digits
from amrjax.english.word_lists import CLOSED_CLASS, PREPOSITIONS
from amrjax.graphs.content import names
from amrjax.graphs.example import Span
from amrjax.graphs.graph import ARGUMENT, Graph

_Changes = tuple[dict[int, str], dict[Span, str]]
"""New labels for some nodes, and new words for some spans of the sentence."""
_ARTICLE_BEFORE = re.compile(r"\b([Aa])n? $")


def exchange(
    graph: Graph, text: str, other_names: Sequence[str], generator: random.Random
) -> tuple[Graph, str] | None:
    """Exchanges two nouns of the same number or two names, and changes names and numbers.

    `other_names` are single words. The result is None if the pair has nothing to change.
    """
    labels, words = dict[int, str](), dict[Span, str]()
    pairs = [*_noun_pairs(graph, text), *_name_pairs(graph, text)]
    changes = [generator.choice(pairs)] if pairs else []
    changes += [
        x for x in _new_constants(graph, text, other_names, generator) if generator.random() < 0.5
    ]
    for own_labels, own_words in changes:
        overlaps = any(a < d and c < b for a, b in own_words for c, d in words)
        if not overlaps and labels.keys().isdisjoint(own_labels):
            labels, words = labels | own_labels, words | own_words
    if not labels:
        return None
    for (start, end), new in sorted(words.items(), reverse=True):
        before = _ARTICLE_BEFORE.sub(r"\1n " if new[0].lower() in "aeiou" else r"\1 ", text[:start])
        text = before + (new if start else new[0].upper() + new[1:]) + text[end:]
    nodes = tuple(labels.get(node, label) for node, label in enumerate(graph.nodes))
    return dataclasses.replace(graph, nodes=nodes), text


def _only_place(words: str, text: str, flags: int = 0) -> Span | None:
    places = [x.span() for x in re.finditer(whole_word_pattern(words).pattern, text, flags)]
    return places[0] if len(places) == 1 else None


def _noun_pairs(graph: Graph, text: str) -> Iterator[_Changes]:
    named = {edge.parent for edge in graph.edges if edge.role == ":name"}
    nouns = []
    for node in dict.fromkeys(x.child for x in graph.edges if ARGUMENT.fullmatch(x.role)):
        label = graph.nodes[node]
        is_noun = label.isalpha() and label not in CLOSED_CLASS | PREPOSITIONS
        if is_noun and node not in graph.literals | named and graph.nodes.count(label) == 1:
            places = {x: _only_place(label + x, text, re.IGNORECASE) for x in ("", "s", "es")}
            found = [(node, label, ending, place) for ending, place in places.items() if place]
            nouns += found * (len(found) == 1)
    for (a, label_a, end_a, at_a), (b, label_b, end_b, at_b) in itertools.combinations(nouns, 2):
        if bool(end_a) == bool(end_b):
            yield {a: label_b, b: label_a}, {at_a: label_b + end_b, at_b: label_a + end_a}


def _name_pairs(graph: Graph, text: str) -> Iterator[_Changes]:
    bearers = {edge.child: edge.parent for edge in graph.edges if edge.role == ":name"}
    found = [
        (bearers[node], name, place)
        for node, name in names(graph).items()
        if node in bearers and name.text and (place := _only_place(name.text, text))
    ]
    for (a, name_a, at_a), (b, name_b, at_b) in itertools.combinations(found, 2):
        if len(name_a.nodes) == len(name_b.nodes):
            pairs = [(a, b), *zip(name_a.nodes, name_b.nodes, strict=True)]
            labels = {x: graph.nodes[y] for pair in pairs for x, y in (pair, pair[::-1])}
            yield labels, {at_a: name_b.text, at_b: name_a.text}


def _new_constants(
    graph: Graph, text: str, other_names: Sequence[str], generator: random.Random
) -> Iterator[_Changes]:
    """Yields another word for each part of a person's name, and other digits for each amount."""
    people = {
        x.child for x in graph.edges if (x.role, graph.nodes[x.parent]) == (":name", "person")
    }
    for parent, role, node, _ in (x for x in graph.edges if x.child in graph.literals):
        old = new = label = graph.nodes[node]
        if parent in people and other_names:
            new = label = generator.choice(other_names)
        elif role == ":quant" and re.fullmatch(r"[1-9][0-9]{1,12}(\.[0-9]+)?", old):
            digits = re.sub(r"[0-9]", lambda _: str(generator.randrange(10)), old[1:])
            label = f"{generator.randrange(1, 10)}{digits}"
            old, new = number_in_digits(old), number_in_digits(label)
        is_unique = old and graph.nodes.count(graph.nodes[node]) == 1
        if old != new and is_unique and (place := _only_place(old, text)):
            yield {node: label}, {place: new}
