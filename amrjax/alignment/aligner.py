"""Pairs nodes with words by rules and statistics, and settles ties by the shape of the graph."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from jaxtyping import Float

from amrjax.alignment import english
from amrjax.alignment.attachment import NodeTokens, attach, is_wordless
from amrjax.alignment.lexicon import Lexicon, learn_lexicon
from amrjax.alignment.matching import FAINT, fold, match_scores, number_spans, stem
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph

Scores = Float[np.ndarray, "nodes tokens"]

_ROUNDS = 3
_NEARNESS = 0.35  # What standing beside its neighbours' words can add to a pair's score.
_LEAST = 0.3
_MOST_SENTENCES = 100_000  # The statistics have settled long before this.
_PRONOUNS = frozenset(["i", "you", "he", "she", "it", "we", "they"])


@dataclasses.dataclass(frozen=True)
class Aligner:
    """With an empty lexicon it aligns by its rules alone."""

    lexicon: Lexicon = dataclasses.field(default_factory=dict)

    @classmethod
    def learn(cls, examples: Iterable[Example]) -> "Aligner":
        leftovers = []
        for example in itertools.islice(examples, _MOST_SENTENCES):
            assert example.graph is not None
            graph, words = example.graph, [fold(word) for word in example.words()]
            scores = _rule_scores(graph, words)
            placed = _assign(graph, np.where(scores > FAINT, scores, 0))
            _widen(graph, words, placed)
            concepts = [graph.nodes[node] for node in _open_nodes(graph, placed)]
            leftovers.append((concepts, [stem(words[t]) for t in _open_tokens(words, placed)]))
        return cls(learn_lexicon(leftovers))

    def align(self, example: Example) -> Example:
        """The example with its links, whatever it had before."""
        assert example.graph is not None
        graph, words = example.graph, [fold(word) for word in example.words()]
        placed = self.match(graph, words)
        _pair_neighbours(graph, words, placed)
        attach(graph, words, placed)
        links = sorted((token, node) for node, tokens in placed.items() for token in tokens)
        return dataclasses.replace(example, links=tuple(links))

    def match(self, graph: Graph, words: Sequence[str]) -> NodeTokens:
        """The nodes that one of the folded words stands for, with no guesses."""
        scores = _rule_scores(graph, words)
        for node in _open_nodes(graph, {}):
            learned = self.lexicon.get(graph.nodes[node], {})
            for token in _open_tokens(words, {}):
                if sureness := learned.get(stem(words[token])):
                    scores[node, token] = max(scores[node, token], _LEAST + 0.4 * sureness)
        placed = _assign(graph, scores)
        _widen(graph, words, placed)
        return placed


def _rule_scores(graph: Graph, words: Sequence[str]) -> Scores:
    roles = {edge.child: edge.role for edge in graph.edges}
    rows = [match_scores(graph, n, roles.get(n, ""), words) for n in range(len(graph.nodes))]
    return np.array(rows, float).reshape(len(graph.nodes), len(words))


def _open_nodes(graph: Graph, placed: NodeTokens) -> list[int]:
    return [n for n in range(len(graph.nodes)) if n not in placed and not is_wordless(graph, n)]


def _open_tokens(words: Sequence[str], placed: NodeTokens) -> list[int]:
    taken = {token for tokens in placed.values() for token in tokens}
    return [
        token
        for token, word in enumerate(words)
        if token not in taken and word not in english.FUNCTION_WORDS and word[:1].isalpha()
    ]


def _assign(graph: Graph, scores: Scores) -> NodeTokens:
    """The best one-to-one pairing, found again as each node learns where its neighbours are."""
    from scipy.optimize import linear_sum_assignment  # Slow to import, and search needs none.
    from scipy.sparse.csgraph import shortest_path

    nodes, tokens = scores.shape
    possible = scores >= _LEAST
    if not possible.any():
        return {}
    joined = np.zeros((nodes, nodes))
    for edge in graph.edges:
        joined[edge.parent, edge.child] = 1
    hops = shortest_path(joined, directed=False, unweighted=True)
    pull = np.where(hops > 0, 3.0**-hops, 0)
    gaps = np.abs(np.arange(tokens)[:, None] - np.arange(tokens))
    near = np.where(gaps > 0, 1 / np.sqrt(np.maximum(gaps, 1)), 0)
    # Other things equal, written order follows word order, and a pronoun is its first mention.
    order = np.abs(np.linspace(0, 1, nodes)[:, None] - np.linspace(0, 1, tokens))
    for node, label in enumerate(graph.nodes):
        if label in _PRONOUNS and graph.nodes.count(label) == 1:
            order[node] = 10 * np.linspace(0, 1, tokens)
    belief = np.where(possible, scores**4, 0)
    belief /= np.maximum(belief.sum(1, keepdims=True), 1e-9)
    for _ in range(_ROUNDS):
        weights = pull * belief.sum(1)
        nearness = weights @ belief @ near / np.maximum(weights.sum(1, keepdims=True), 1e-9)
        gain = np.where(possible, np.maximum(scores + _NEARNESS * nearness - 0.03 * order, 0.01), 0)
        rows, columns = linear_sum_assignment(gain**2, maximize=True)
        chosen = np.zeros_like(belief)
        chosen[rows, columns] = possible[rows, columns]
        belief = (belief + chosen) / 2
    return {int(node): [int(token)] for node, token in zip(*np.nonzero(chosen), strict=True)}


def _widen(graph: Graph, words: Sequence[str], placed: NodeTokens) -> None:
    """Gives a node the rest of its words: `up` in `give it up`, `million` in `two million`."""
    taken = {token for tokens in placed.values() for token in tokens}
    for node, tokens in placed.items():
        label, start = fold(graph.word(node)), tokens[0]
        if node in graph.literals and label.replace(".", "", 1).isdecimal():
            spans = [span for span in number_spans(float(label), words) if span.start == start]
            more = list(spans[0]) if spans else []
        else:
            parts = label.replace(" ", "-").split("-")
            window = range(max(0, start - len(parts) + 1), min(len(words), start + len(parts) + 2))
            rest = [part for part in parts if stem(part) != stem(words[start])]
            found = [[t for t in window if words[t] == part] for part in rest]
            more = [min(ts, key=lambda t: abs(t - start - 0.5)) for ts in found if ts]
            more *= len(parts) > 1
        tokens[:] = sorted({start, *(token for token in more if token not in taken)})
        taken.update(tokens)


def _pair_neighbours(graph: Graph, words: Sequence[str], placed: NodeTokens) -> None:
    """A concept still without a word takes a spare content word beside its neighbours' words."""
    for node in _open_nodes(graph, placed):
        if graph.word(node) in english.CUES or graph.word(node) in _PRONOUNS:
            continue
        ends = [e.child if e.parent == node else e.parent for e in graph.edges if node in e[:3:2]]
        around = [token for end in ends for token in placed.get(end, [])]
        gaps = {t: min(abs(t - a) for a in around) for t in _open_tokens(words, placed) if around}
        if gaps and min(gaps.values()) <= 3:
            placed[node] = [min(gaps, key=gaps.__getitem__)]
