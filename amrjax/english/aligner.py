"""Aligns nodes with words by rules and a learned lexicon. The graph's structure breaks ties."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import scipy
from jaxtyping import Float

from amrjax.english.attachment import NodeTokens, attach, is_wordless
from amrjax.english.lexicon import Lexicon, learn_lexicon
from amrjax.english.matching import FAINT, fold, match_scores, number_spans, stem
from amrjax.english.word_lists import CUES, FUNCTION_WORDS
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph

Scores = Float[np.ndarray, "nodes tokens"]

_ROUNDS = 3
_PROXIMITY_WEIGHT = 0.35  # The most that being near its neighbours' words adds to a node's score.
_MIN_SCORE = 0.3
_MAX_SENTENCES = 100_000  # The statistics have settled long before this.
_PRONOUNS = frozenset(["i", "you", "he", "she", "it", "we", "they"])


@dataclasses.dataclass(frozen=True)
class Aligner:
    """An aligner of AMR nodes with English words. With an empty lexicon it uses rules alone."""

    lexicon: Lexicon = dataclasses.field(default_factory=dict)

    @classmethod
    def learn(cls, examples: Iterable[Example]) -> "Aligner":
        """Returns an aligner whose lexicon is learned from the examples.

        The lexicon is learned only from the concepts and words that the rules leave unaligned.
        """
        unaligned = []
        for example in itertools.islice(examples, _MAX_SENTENCES):
            assert example.graph is not None
            graph, words = example.graph, [fold(word) for word in example.words()]
            scores = _rule_scores(graph, words)
            node_tokens = _assign(graph, np.where(scores > FAINT, scores, 0))
            _extend_to_phrases(graph, words, node_tokens)
            concepts = [graph.nodes[node] for node in _unaligned_nodes(graph, node_tokens)]
            unaligned.append(
                (concepts, [stem(words[t]) for t in _unaligned_tokens(words, node_tokens)])
            )
        return cls(learn_lexicon(unaligned))

    def align(self, example: Example) -> Example:
        """Returns the example with new word-to-node alignments, which replace any old ones."""
        assert example.graph is not None
        graph, words = example.graph, [fold(word) for word in example.words()]
        node_tokens = self.complete(graph, words, self.match(graph, words))
        links = sorted((token, node) for node, tokens in node_tokens.items() for token in tokens)
        return dataclasses.replace(example, links=tuple(links))

    @staticmethod
    def complete(graph: Graph, words: Sequence[str], matched: NodeTokens) -> NodeTokens:
        """Adds to the result of `match` a guess for the nodes that match no word."""
        _align_near_neighbours(graph, words, node_tokens := dict(matched))
        attach(graph, words, node_tokens)
        return node_tokens

    def match(self, graph: Graph, words: Sequence[str]) -> NodeTokens:
        """Matches nodes with words by the rules and the lexicon, and returns each node's tokens.

        `words` must be normalised with `fold`. Unlike `align`, this method does not guess an
        alignment for a node that matches no word.
        """
        scores = _rule_scores(graph, words)
        stems = {token: stem(words[token]) for token in _unaligned_tokens(words, {})}
        for node in _unaligned_nodes(graph, {}):
            learned = self.lexicon.get(graph.nodes[node], {})
            for token in stems:
                if confidence := learned.get(stems[token]):
                    scores[node, token] = max(scores[node, token], _MIN_SCORE + 0.4 * confidence)
        node_tokens = _assign(graph, scores)
        _extend_to_phrases(graph, words, node_tokens)
        return node_tokens


def _rule_scores(graph: Graph, words: Sequence[str]) -> Scores:
    """Returns the score that the rules give each pair of a node and a word."""
    roles = {edge.child: edge.role for edge in graph.edges}
    rows = [match_scores(graph, n, roles.get(n, ""), words) for n in range(len(graph.nodes))]
    return np.array(rows, float).reshape(len(graph.nodes), len(words))


def _unaligned_nodes(graph: Graph, node_tokens: NodeTokens) -> list[int]:
    """Returns the unaligned nodes that should have a word of their own."""
    return [
        n for n in range(len(graph.nodes)) if n not in node_tokens and not is_wordless(graph, n)
    ]


def _unaligned_tokens(words: Sequence[str], node_tokens: NodeTokens) -> list[int]:
    """Returns the unaligned tokens that start with a letter and are not function words."""
    taken = {token for tokens in node_tokens.values() for token in tokens}
    return [
        token
        for token, word in enumerate(words)
        if token not in taken and word not in FUNCTION_WORDS and word[:1].isalpha()
    ]


def _assign(graph: Graph, scores: Scores) -> NodeTokens:
    """Returns the best one-to-one alignment of nodes with tokens.

    The assignment is solved several times. Each round favours tokens near those that the earlier
    rounds gave to a node's neighbours.
    """
    nodes, tokens = scores.shape
    possible = scores >= _MIN_SCORE
    if not possible.any():
        return {}
    ends = np.array([(x.parent, x.child) for x in graph.edges], np.int32).reshape(-1, 2).T
    adjacency = scipy.sparse.csr_array((np.ones(len(graph.edges)), ends), (nodes, nodes))
    hops = scipy.sparse.csgraph.dijkstra(adjacency, directed=False, unweighted=True)
    node_proximity = np.where(hops > 0, 3.0**-hops, 0)
    gaps = np.abs(np.arange(tokens)[:, None] - np.arange(tokens))
    token_proximity = np.where(gaps > 0, 1 / np.sqrt(np.maximum(gaps, 1)), 0)
    # Other things equal, written order follows word order, and a pronoun is its first mention.
    distortion = np.abs(np.linspace(0, 1, nodes)[:, None] - np.linspace(0, 1, tokens))
    for node, label in enumerate(graph.nodes):
        if label in _PRONOUNS and graph.nodes.count(label) == 1:
            distortion[node] = 10 * np.linspace(0, 1, tokens)
    belief = np.where(possible, scores**4, 0)
    belief /= np.maximum(belief.sum(1, keepdims=True), 1e-9)
    for _ in range(_ROUNDS):
        weights = node_proximity * belief.sum(1)
        proximity = (
            weights @ belief @ token_proximity / np.maximum(weights.sum(1, keepdims=True), 1e-9)
        )
        gain = np.where(
            possible,
            np.maximum(scores + _PROXIMITY_WEIGHT * proximity - 0.03 * distortion, 0.01),
            0,
        )
        rows, columns = scipy.optimize.linear_sum_assignment(gain**2, maximize=True)
        chosen = np.zeros_like(belief)
        chosen[rows, columns] = possible[rows, columns]
        belief = (belief + chosen) / 2
    return {int(node): [int(token)] for node, token in zip(*np.nonzero(chosen), strict=True)}


def _extend_to_phrases(graph: Graph, words: Sequence[str], node_tokens: NodeTokens) -> None:
    """Adds the other words of a phrase to the tokens of each aligned node, in place.

    Examples are `up` in `give it up`, and `million` in `two million`.
    """
    taken = {token for tokens in node_tokens.values() for token in tokens}
    for node, tokens in node_tokens.items():
        label, start = fold(graph.word(node)), tokens[0]
        if node in graph.literals and label.replace(".", "", 1).isdecimal():
            spans = [span for span in number_spans(float(label), words) if span.start == start]
            extra = list(spans[0]) if spans else []
        else:
            parts = label.replace(" ", "-").split("-")
            window = range(max(0, start - len(parts) + 1), min(len(words), start + len(parts) + 2))
            rest = [part for part in parts if stem(part) != stem(words[start])]
            occurrences = [[t for t in window if words[t] == part] for part in rest]
            extra = [min(ts, key=lambda t: abs(t - start - 0.5)) for ts in occurrences if ts]
            extra *= len(parts) > 1
        tokens[:] = sorted({start, *(token for token in extra if token not in taken)})
        taken.update(tokens)


def _align_near_neighbours(graph: Graph, words: Sequence[str], node_tokens: NodeTokens) -> None:
    """Aligns each concept that is still unaligned with a nearby unaligned content word.

    The word must be within three tokens of a word that is aligned with a neighbouring node.
    """
    for node in _unaligned_nodes(graph, node_tokens):
        if graph.word(node) in CUES or graph.word(node) in _PRONOUNS:
            continue
        neighbours = [
            e.child if e.parent == node else e.parent for e in graph.edges if node in e[:3:2]
        ]
        nearby = [token for neighbour in neighbours for token in node_tokens.get(neighbour, [])]
        gaps = {
            t: min(abs(t - a) for a in nearby)
            for t in _unaligned_tokens(words, node_tokens)
            if nearby
        }
        if gaps and min(gaps.values()) <= 3:
            node_tokens[node] = [min(gaps, key=gaps.__getitem__)]
