"""Explains a sentence against its graph: how the two align, and what the sentence gets wrong.

It uses string matching and, if the model has them, the back-parsing node and edge predictions.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from amrjax.decoding.word_parse import Arc, WordParse
from amrjax.english.additions import Addition, find_additions
from amrjax.english.omissions import match_strings
from amrjax.english.tokens import tokenise
from amrjax.graphs.content import Content
from amrjax.graphs.differences import Differences, SwappedArguments
from amrjax.graphs.example import Example, Link
from amrjax.graphs.graph import Graph
from amrjax.pipelines import flags

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel


@dataclass(frozen=True)
class Explanation:
    """How a sentence relates to its graph, and what it seems to have got wrong.

    Words and nodes are referred to by their indices in `words` and `nodes`, from 0.

    Attributes:
        text: The sentence.
        words: The sentence's tokens.
        nodes: The graph's node labels, in written order.
        alignment: (word, node) pairs. They come from the node head or, if the model has none, from
            string matching.
        arcs: The (parent's word, role, child's word) arcs that the edge head predicts, or None if
            the model has no edge head.
        dropped: The graph's content that the sentence seems to omit. Each item has a `kind`
            (`concept`, `name`, `number` or `negation`), its `text` and its `nodes`.
        turned: The pairs of arguments that the sentence seems to swap, or None if the model has no
            edge head. Each has the predicate's `text`, the two `roles`, and the `nodes` of the
            predicate and both arguments. After a round trip, they come from the parser.
        added: The negations, names and numbers that the sentence has and the graph lacks. Each has
            a `kind`, its `text` and its `words`.
        parse: The sentence's parse, as one line of PENMAN. This and the remaining attributes are
            None without a round trip.
        round_trip: The Smatch of the parse and the graph, from 0 to 100.
        doubtful: Whether the sentence probably does not mean what the graph does.
        triples: The (parent, role, child) triples that the parse has `lost`, `added` or `turned`.
    """

    text: str
    words: list[str]
    nodes: list[str]
    alignment: list[Link]
    arcs: list[Arc] | None
    dropped: list[Content]
    turned: list[SwappedArguments] | None
    added: list[Addition] = dataclasses.field(default_factory=list)
    parse: str | None = None
    round_trip: float | None = None
    doubtful: bool | None = None
    triples: Differences | None = None

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields as a dict that can be written as JSON, as `generate --explain` does.

        The keys are the fields' names. Those of the round trip are left out if there was none.
        """
        fields = vars(self) | {
            "dropped": [item._asdict() for item in self.dropped],
            "turned": None if self.turned is None else [x._asdict() for x in self.turned],
            "added": [item._asdict() for item in self.added],
            "triples": self.triples and self.triples._asdict(),
        }
        unused = ("parse", "round_trip", "doubtful", "triples") if self.parse is None else ()
        return {name: value for name, value in fields.items() if name not in unused}


def example_with_text(graph: Graph, text: str) -> Example:
    """Returns an example of the graph with `text` as its tokenised target."""
    return Example("", graph, target=text, tokens=tokenise(text))


def explain(model: "TrainedModel", examples: Sequence[Example]) -> Iterator[Explanation]:
    """Aligns each example's target sentence with its graph, and finds its apparent errors."""
    parses = model.align(examples if model.settings.model.back_parses else [])
    return (_explanation(model, example, next(parses, None)) for example in examples)


def _explanation(model: "TrainedModel", example: Example, parse: WordParse | None) -> Explanation:
    """Aligns one sentence with its graph, and finds its omissions, additions and swaps.

    It starts from string matching, and refines the result with the model's node and edge
    predictions, if there are any.
    """
    graph, words, heads = example.graph, example.words(), model.settings.model
    assert graph is not None and example.target is not None
    matches = match_strings(graph, words, model.vocabulary.aligner)
    links = sorted(
        (word, node) for node, node_words in matches.node_words.items() for word in node_words
    )
    added = find_additions(graph, words, matches, model.vocabulary)
    explanation = Explanation(
        example.target, words, [*graph.nodes], links, None, matches.missing, None, added
    )
    if parse and heads.node_prediction:
        dropped = flags.dropped(matches, parse)
        explanation = dataclasses.replace(explanation, alignment=parse.alignment(), dropped=dropped)
    if parse and heads.edge_prediction:
        turned = list(flags.swapped_arguments(graph, matches.node_words, parse))
        explanation = dataclasses.replace(explanation, arcs=parse.arcs(), turned=turned)
    return explanation
