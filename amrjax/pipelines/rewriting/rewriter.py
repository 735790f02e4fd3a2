"""Rewrites text by its meaning: it parses, edits the graph, fills the gaps, and checks."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, get_args

import penman
from penman.models.amr import model as amr_model

from amrjax.config.search import MAX_BEAM
from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import Hypothesis
from amrjax.english.gaps import Gapped
from amrjax.graphs import edits
from amrjax.graphs.example import Example
from amrjax.graphs.grammar import Tense
from amrjax.pipelines.base import Pipeline
from amrjax.pipelines.documents import sentences_of
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.parser import EMPTY_GRAPH, Parser
from amrjax.pipelines.results import Result
from amrjax.pipelines.rewriting import orders, sentence
from amrjax.pipelines.rewriting.attempt import Attempt
from amrjax.pipelines.round_trip import RoundTrip
from amrjax.runtime.errors import AmrjaxError, InputError, RecordError

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel

Edit = Callable[[penman.Graph], penman.Graph]
EditName = Literal["paraphrase", "negate", "swap", "past", "present", "future"]
EDITS: dict[str, Edit] = {"paraphrase": lambda x: x, "negate": edits.negate, "swap": edits.swap}
EDITS |= {x: functools.partial(edits.set_tense, tense=x) for x in get_args(Tense)}
_BEAM = 8
_ROUNDS = 2  # This many more candidates are parsed than are asked for, if the first ones fail.


@dataclasses.dataclass
class _Line:
    """A line whose sentences are being rewritten. Each attempt is under its sentence's span."""

    example: Example
    graph: str | None = None
    attempts: dict[tuple[int, int], Attempt] = dataclasses.field(default_factory=dict)


class Rewriter(Pipeline):
    """Applies one edit to lines of text, and keeps up to `nbest` checked results for each.

    If a line has none, its text is empty, and its warning says why.
    """

    chunk_size = 256

    def __init__(
        self,
        generator: "str | TrainedModel",
        parser: "str | TrainedModel",
        edit: str | Edit,
        nbest: int = 1,
    ) -> None:
        if not callable(edit) and edit not in EDITS:
            choices = f"a function or one of {', '.join(EDITS)}"
            raise AmrjaxError(f"the edit is {edit!r}, and not {choices}")
        self._name = "" if callable(edit) else edit
        self._edit = edit if callable(edit) else EDITS[edit]
        self.nbest, beam = nbest, min(max(_BEAM, 2 * nbest), MAX_BEAM)
        tense = next((x for x in get_args(Tense) if x == edit), None)
        self.generator, self.parser = Generator(generator, SearchOptions(beam)), Parser(parser)
        self.generator.require_grammar(tense)
        self._fills_gaps = self.generator.info.settings.model.is_annotated

    def piece_size(self, inputs: int) -> int:
        return self.parser.piece_size(inputs) // 2

    def answer(self, examples: Sequence[Example]) -> list[Result]:
        sentences = [sentences_of(x) for x in examples]
        parses = iter(self.parser.answer([x for own in sentences for x in own]))
        lines, results = {}, {}
        for n, (example, own) in enumerate(zip(examples, sentences, strict=True)):
            try:
                lines[n] = self._begin(example, [next(parses) for _ in own])
            except edits.NotApplicable as error:
                results[n] = _unanswered(example, str(error) if example.source else "")
            except RecordError as error:
                results[n] = self.failure(example, error.cause)
        attempts = [x for line in lines.values() for x in line.attempts.values()]
        passed = dict(zip(attempts, self._confirmed(attempts), strict=True))
        results |= {n: self._result(line, passed) for n, line in lines.items()}
        return [results[n] for n in range(len(examples))]

    def _begin(self, example: Example, parses: Sequence[Result]) -> _Line:
        """Edits a line's parse. It raises `NotApplicable` if there is nothing to generate."""
        for error in (x.error for x in parses if x.error):
            raise RecordError(error)
        if all(x.best.text == EMPTY_GRAPH for x in parses):
            raise edits.NotApplicable("the parser found no graph for it")
        graph = sentence.join([(x.best.text, x.best.grammar) for x in parses])
        spans = [(x.start or 0, (x.start or 0) + len(x.source or "")) for x in parses]
        try:
            before = sentence.split(graph, len(parses))
            if not isinstance(edited := self._edit(graph), penman.Graph):
                raise TypeError(f"the edit returned a {type(edited).__name__}, not a penman.Graph")
            after = sentence.split(edited, len(parses))
        except InputError as error:
            raise edits.NotApplicable(f"the edited graph cannot be used: {error.cause}") from None
        if before is None or after is None:
            raise edits.NotApplicable("the edit does not keep the line's sentences apart")
        bare = penman.Graph(edited.triples, edited.top, edited.epidata)
        line = _Line(example, penman.encode(bare, model=amr_model, indent=None))
        aligner, is_paraphrase = self.generator.info.vocabulary.aligner, self._name == "paraphrase"
        for span, parse, old, new in zip(spans, parses, before, after, strict=True):
            if old.graph != new.graph or (is_paraphrase and parse.best.text != EMPTY_GRAPH):
                attempt = Attempt(parse.source or "", old, new, aligner, self._fills_gaps)
                for request in attempt.requests:
                    self.generator.request_for(*request)  # It refuses a graph that is too long.
                line.attempts[span] = attempt
        if not line.attempts and self._name not in get_args(Tense):
            raise edits.NotApplicable("the edit did not change the graph")
        return line

    def _candidates(self, attempts: Sequence[Attempt]) -> list[list[Hypothesis]]:
        """Returns each attempt's sentences that pass the checks of their words, best first."""
        filled = iter(self.generator.fill([x for own in attempts for x in own.requests]))
        beams = {x: [next(filled) for _ in x.requests] for x in attempts}
        if self._name != "paraphrase" or not self._fills_gaps:
            return [x.shortlist(beams[x]) for x in attempts]
        rivals = [x.rivals(beams[x]) for x in attempts]
        scores = iter(self.generator.log_probs([x for own in rivals for x in own]))
        return [orders.likely(own, [next(scores) for _ in own]) for own in rivals]

    def _confirmed(self, attempts: Sequence[Attempt]) -> list[list[Hypothesis]]:
        """Returns each attempt's best sentences that pass the checks and the round trip."""
        waiting = [iter(x) for x in self._candidates(attempts)]
        round_trip = RoundTrip(self.parser, self.generator.info.vocabulary)
        passed: list[list[Hypothesis]] = [[] for _ in attempts]
        for _ in range(_ROUNDS + 1):
            needed = map(itertools.islice, waiting, (self.nbest - len(x) for x in passed))
            tried = [(n, x) for n, own in enumerate(needed) for x in own]
            parses = self.parser.answer([Example("", source=x.text) for _, x in tried])
            for (n, candidate), result in zip(tried, parses, strict=True):
                attempt, parse = attempts[n], result.best
                verdict = round_trip.verdict(attempt.edited, candidate.text, parse.text)
                version = sentence.Version.of(sentence.with_grammar(parse.text, parse.grammar))
                if attempt.is_confirmed(verdict, version.graph):
                    passed[n].append(verdict.added_to(candidate))
        return passed

    def _result(self, line: _Line, passed: dict[Attempt, list[Hypothesis]]) -> Result:
        """Puts the new sentences into their line. A paraphrase may leave some as they are."""
        text = line.example.source or ""
        done = {span: passed[x] for span, x in line.attempts.items() if passed[x]}
        failed = [x for x in line.attempts.values() if not passed[x]]
        if failed and not (done and self._name == "paraphrase"):
            unanswered = _unanswered(line.example, failed[0].reason)
            return dataclasses.replace(unanswered, edited_graph=line.graph)
        warning = f"it is in the {self._name} tense already"
        hypotheses = [] if done else [Hypothesis(text, 0.0, warnings=(warning,))]
        for rank in range(max(map(len, done.values()), default=0)):
            chosen = [own[min(rank, len(own) - 1)] for own in done.values()]
            worst = min(chosen, key=lambda x: x.round_trip or 0)
            new = Gapped(text, (*done,)).filled([x.text for x in chosen])
            score = sum(x.score for x in chosen)
            hypotheses.append(dataclasses.replace(worst, text=new, score=score))
        return Result(line.example.id, text, hypotheses, edited_graph=line.graph)


def _unanswered(example: Example, reason: str) -> Result:
    empty = Hypothesis("", -math.inf, warnings=(reason,) * bool(reason))
    return Result(example.id, example.source, [empty])
