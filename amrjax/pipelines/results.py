"""What a pipeline returns for one input, and the strings and graphs that users get from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import penman
from penman.models.amr import model as amr_model

from amrjax.decoding.results import Hypothesis
from amrjax.graphs.example import Span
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
        start: If the source was split from a longer line, its offset in that line.
    """

    id: str
    source: str | None
    hypotheses: Sequence[Hypothesis]
    error: str | None = None
    explanations: Sequence[Explanation] = ()
    edited_graph: str | None = None
    start: int | None = None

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
    """A sentence's AMR, with `warnings`, `score` and `error`.

    Attributes:
        spans: The (start, end) characters of the text that each variable comes from, if any.
        start: If the text was split from a longer one, its offset in that. Otherwise it is 0.
    """

    spans: dict[str, Span]
    start: int = 0

    @classmethod
    def of(cls, result: Result) -> Self:
        """Returns a result's best graph."""
        graph = penman.decode(result.best.text, model=amr_model)  # It knows `:consist-of`.
        parse = cls(graph.triples, graph.top, graph.epidata, parse_metadata(result, result.best))
        parse.spans, parse.start = dict(result.best.spans), result.start or 0
        return parse._described_by(result)


def reported_score(hypothesis: Hypothesis) -> float | None:
    """Returns a hypothesis's score, or None if it only holds the place of a missing answer."""
    return None if hypothesis.score == float("-inf") else hypothesis.score


def parse_metadata(result: Result, hypothesis: Hypothesis) -> dict[str, str]:
    """Returns the PENMAN metadata of one of a sentence's parses."""
    # Each character keeps its offset, so that the spans fit this line too.
    metadata = {"id": result.id, "snt": re.sub(r"\s", " ", result.source or "")}
    optional = {
        "spans": " ".join(f"{name}={a}-{b}" for name, (a, b) in hypothesis.spans.items()),
        "grammar": " ".join(f"{name}={','.join(x)}" for name, x in hypothesis.grammar.items()),
        "error" if result.error else "warning": "; ".join(hypothesis.warnings).replace("::", ": :"),
    }
    return metadata | {key: " ".join(text.split()) for key, text in optional.items() if text}
