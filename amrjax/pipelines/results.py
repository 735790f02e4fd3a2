"""What a pipeline returns for one input, and the strings and graphs that users get from it."""

import contextlib
import copy
import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import penman
from penman.models.amr import model as amr_model

from amrjax.decoding.results import Hypothesis
from amrjax.english.relations import Relation, find_relations
from amrjax.formats.figures import picture_of
from amrjax.graphs.example import Span
from amrjax.graphs.frames import Frames
from amrjax.graphs.grammar import format_grammar
from amrjax.pipelines.explanation import Explanation
from amrjax.runtime.errors import InputError
from amrjax.storage.catalogue import PARSER
from amrjax.storage.manifest import read_model_info

_STORED = ("metadata", "text", "spans", "start", "warnings", "score", "error", "doubtful")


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
        text: The text that was parsed, as it was given.
        spans: The (start, end) characters of the text that each variable comes from, if any.
        start: If the text was split from a longer one, its offset in that. Otherwise it is 0.
        doubtful: Whether the graph is likely to be wrong, by its score and its coverage.
    """

    text: str
    spans: dict[str, Span]
    start: int = 0
    doubtful: bool = False

    @classmethod
    def of(cls, result: Result) -> Self:
        """Returns a result's best graph."""
        graph = penman.decode(result.best.text, model=amr_model)  # It knows `:consist-of`.
        parse = cls(graph.triples, graph.top, graph.epidata, parse_metadata(result, result.best))
        parse.spans, parse.start = dict(result.best.spans), result.start or 0
        parse.text, parse.doubtful = result.source or "", bool(result.best.doubtful)
        return parse._described_by(result)

    def to_dict(self) -> dict[str, Any]:
        """Returns the parse as values that JSON can hold."""
        graph = penman.Graph(self.triples, self.top, self.epidata)
        fields = {name: getattr(self, name) for name in _STORED}
        return fields | {"graph": penman.encode(graph, model=amr_model, indent=None)}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Is the inverse of `to_dict`."""
        graph = penman.decode(fields["graph"], model=amr_model)
        parse = cls(graph.triples, graph.top, graph.epidata)
        for name in _STORED:
            setattr(parse, name, copy.copy(fields[name]))
        parse.spans = {name: (start, end) for name, (start, end) in parse.spans.items()}
        parse.warnings = tuple(parse.warnings)
        return parse

    def relations(self) -> list[Relation]:
        """Returns a row for each edge, with its ends in the text's words and its role's meaning."""
        return find_relations(self, self.text, self.spans, _frames())

    def _repr_svg_(self) -> str | None:
        with contextlib.suppress(InputError):  # A notebook then shows a very large graph as text.
            return picture_of(self)
        return None


@functools.cache
def _frames() -> Frames:
    return read_model_info(PARSER).vocabulary.frames


def reported_score(hypothesis: Hypothesis) -> float | None:
    """Returns a hypothesis's score, or None if it only holds the place of a missing answer."""
    return None if hypothesis.score == float("-inf") else hypothesis.score


def parse_metadata(result: Result, hypothesis: Hypothesis) -> dict[str, str]:
    """Returns the PENMAN metadata of one of a sentence's parses."""
    # Readers strip the line, so its spans count from its first word. No other character moves.
    text = re.sub(r"\s", " ", result.source or "")
    metadata, shift = {"id": result.id, "snt": text.strip()}, len(text) - len(text.lstrip())
    optional = {
        "spans": " ".join(f"{x}={a - shift}-{b - shift}" for x, (a, b) in hypothesis.spans.items()),
        "grammar": format_grammar(hypothesis.grammar),
        "doubtful": "true" if hypothesis.doubtful else "",
        "error" if result.error else "warning": "; ".join(hypothesis.warnings).replace("::", ": :"),
    }
    return metadata | {key: " ".join(text.split()) for key, text in optional.items() if text}
