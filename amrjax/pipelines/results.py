"""What a pipeline returns for one input, and the strings and graphs that users get from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import penman

from amrjax.decoding.results import Hypothesis
from amrjax.pipelines.explanation import Explanation


@dataclass(frozen=True)
class Result:
    """The answer to one input.

    Attributes:
        id: The input's id, or else its position from 1.
        source: The input sentence, if there is one.
        hypotheses: The outputs, best first. If there is no answer, a placeholder is the only one.
        error: Why the input could not be handled, if it could not.
        explanations: If they were asked for, one for each hypothesis.
        edited_graph: The graph that a rewriting was generated from, as one line of PENMAN.
    """

    id: str
    source: str | None
    hypotheses: Sequence[Hypothesis]
    error: str | None = None
    explanations: Sequence[Explanation] = ()
    edited_graph: str | None = None

    @property
    def best(self) -> Hypothesis:
        """The best output, which has the warnings about the input too."""
        return self.hypotheses[0]


class Answer:
    """What a sentence or a graph from a model knows about itself.

    Attributes:
        warnings: Messages about it or its input. It is empty if all is well.
        score: The score of its `Hypothesis`, or None if there is no answer.
        error: Why the input could not be handled, or None. The cause is among the warnings too.
    """

    warnings: tuple[str, ...] = ()
    score: float | None = None
    error: str | None = None

    def _described_by(self, result: Result) -> Self:
        self.warnings, self.error = result.best.warnings, result.error
        self.score = reported_score(result.best)
        return self


class Text(str, Answer):
    """A generated, translated or rewritten sentence, with `warnings`, `score` and `error`."""

    @classmethod
    def of(cls, result: Result) -> Self:
        """Returns a result's best sentence."""
        return cls(result.best.text)._described_by(result)


class Parse(penman.Graph, Answer):
    """A sentence's AMR, with `warnings`, `score` and `error`. Its metadata has `id` and `snt`."""

    @classmethod
    def of(cls, result: Result) -> Self:
        """Returns a result's best graph."""
        graph, metadata = penman.decode(result.best.text), parse_metadata(result, result.best)
        return cls(graph.triples, graph.top, graph.epidata, metadata)._described_by(result)


def reported_score(hypothesis: Hypothesis) -> float | None:
    """Returns a hypothesis's score, or None if it only holds the place of a missing answer."""
    return None if hypothesis.score == float("-inf") else hypothesis.score


def parse_metadata(result: Result, hypothesis: Hypothesis) -> dict[str, str]:
    """Returns the PENMAN metadata of one of a sentence's parses."""
    metadata = {"id": result.id, "snt": result.source or ""}
    if messages := "; ".join(hypothesis.warnings):
        metadata["error" if result.error else "warning"] = " ".join(messages.split())
    return metadata
