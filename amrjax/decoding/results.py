"""What search is given and what it returns, in plain types that need no JAX."""

from dataclasses import dataclass, field
from typing import NamedTuple

from amrjax.graphs.example import Span
from amrjax.graphs.graph import Graph


@dataclass(frozen=True)
class Hypothesis:
    """An output that search found.

    Attributes:
        text: The sentence or, from a parser, the graph as one line of PENMAN.
        score: Its log-probability divided by the length penalty, less what the ranking charges for
            its faults. Higher is better. It is minus infinity if the input could not be handled.
        truncated: Whether the length limit ended it.
        round_trip: With the option `round_trip`, the Smatch of the sentence's parse and the input
            graph, from 0 to 100.
        doubtful: With that option, whether the sentence probably does not mean what the graph does.
            For a parse, whether it is likely to be wrong.
        warnings: What is known to be wrong with it or with its input.
        spans: For a parse, the characters of the input that each variable comes from, if any.
        grammar: For a parse, the features of each variable's word, such as `past` or `plural`.
    """

    text: str
    score: float
    truncated: bool = False
    round_trip: float | None = None
    doubtful: bool | None = None
    warnings: tuple[str, ...] = ()
    spans: dict[str, Span] = field(default_factory=dict, hash=False)
    grammar: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)


class WrittenGraph(NamedTuple):
    """A parser's hypothesis as a graph. The other fields are those of `Hypothesis`."""

    graph: Graph
    score: float
    truncated: bool
