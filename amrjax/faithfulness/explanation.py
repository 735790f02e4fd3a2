"""All the evidence about a sentence, from whichever heads its model has."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from amrjax.faithfulness import flags
from amrjax.faithfulness.flags import SwappedArguments
from amrjax.faithfulness.parse import Arc, WordParse, back_parse
from amrjax.faithfulness.strings import match_strings
from amrjax.graphs.content import Content
from amrjax.graphs.example import Example, Link
from amrjax.graphs.graph import Graph
from amrjax.graphs.tokens import tokenise
from amrjax.storage.model_folder import TrainedModel


@dataclass(frozen=True)
class Explanation:
    """A sentence, and what it seems to have made of its graph. Numbers index `words` and `nodes`.

    `arcs` and `turned` are None if the model has no edge head.
    """

    text: str
    words: list[str]
    nodes: list[str]
    alignment: list[Link]
    arcs: list[Arc] | None
    dropped: list[Content]
    turned: list[SwappedArguments] | None

    @property
    def faults(self) -> int:
        return len(self.dropped) + len(self.turned or ())

    def to_dict(self) -> dict[str, Any]:
        """As `generate --explain` prints it."""
        return vars(self) | {
            "dropped": [item._asdict() for item in self.dropped],
            "turned": None if self.turned is None else [x._asdict() for x in self.turned],
        }


def example_with_text(graph: Graph, text: str) -> Example:
    return Example("", graph, target=text, tokens=tokenise(text))


def explain(model: TrainedModel, examples: Sequence[Example]) -> Iterator[Explanation]:
    """Of each example's target."""
    parses = back_parse(model, examples if model.settings.model.back_parses else [])
    return (_explanation(model, example, next(parses, None)) for example in examples)


def _explanation(model: TrainedModel, example: Example, parse: WordParse | None) -> Explanation:
    graph, words, heads = example.graph, example.words(), model.settings.model
    assert graph is not None and example.target is not None
    matches = match_strings(graph, words, model.vocabulary.aligner)
    links = sorted((word, node) for node, own in matches.shared.items() for word in own)
    found = Explanation(example.target, words, [*graph.nodes], links, None, matches.missing, None)
    if parse and heads.node_prediction:
        dropped = flags.dropped(matches, parse)
        found = dataclasses.replace(found, alignment=parse.alignment(), dropped=dropped)
    if parse and heads.edge_prediction:
        turned = list(flags.turned(graph, matches.shared, parse))
        found = dataclasses.replace(found, arcs=parse.arcs(), turned=turned)
    return found
