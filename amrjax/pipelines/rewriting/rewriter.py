"""Rewrites sentences by their meaning: it parses each, edits the graph, generates, and checks."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import penman

from amrjax.config.search import MAX_BEAM
from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import Hypothesis
from amrjax.graphs import edits
from amrjax.graphs.example import Example
from amrjax.pipelines.base import Pipeline
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.parser import EMPTY_GRAPH, Parser
from amrjax.pipelines.results import Result
from amrjax.pipelines.rewriting.attempt import Attempt
from amrjax.pipelines.rewriting.draft import encode_draft
from amrjax.pipelines.rewriting.source import Source
from amrjax.pipelines.round_trip import RoundTrip
from amrjax.runtime.errors import AmrjaxError, RecordError

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel

Edit = Callable[[penman.Graph], penman.Graph]
EDITS: dict[str, Edit] = {"paraphrase": lambda x: x, "negate": edits.negate, "swap": edits.swap}
_BEAM = 10  # It is wide enough to hold a sentence in several tenses and numbers.
_SPARE_CANDIDATES = 1  # This many more are parsed than are asked for, since some will fail.


class Rewriter(Pipeline):
    """Applies one edit to sentences, and keeps up to `nbest` checked results for each.

    If a sentence has none, its text is empty, and its warning says why.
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
        self.edit, self.nbest = edit if callable(edit) else EDITS[edit], nbest
        beam = min(max(_BEAM, 2 * nbest), MAX_BEAM)
        self.generator = Generator(generator, SearchOptions(beam))
        self.parser, self.vocabulary = Parser(parser), self.generator.info.vocabulary
        self.parser.nbest = self.parser.settings.beam  # The best parse may have lost something.

    def answer(self, examples: Sequence[Example]) -> list[Result]:
        attempts, results = {}, {}
        for n, parsed in enumerate(self.parser.answer(examples)):
            sentence = examples[n].source or ""
            if parsed.error:
                results[n] = self.failure(examples[n], parsed.error)
                continue
            try:
                attempts[n] = self._begin(sentence, [x.text for x in parsed.hypotheses])
            except edits.NotApplicable as error:
                results[n] = _unanswered(examples[n], str(error) if sentence else "")
            except RecordError as error:  # A long line's graph can be over the limits.
                results[n] = self.failure(examples[n], error.cause)
        for n, passed in zip(attempts, self._confirmed([*attempts.values()]), strict=True):
            result = Result(examples[n].id, examples[n].source, passed)
            result = result if passed else _unanswered(examples[n], attempts[n].reason)
            results[n] = dataclasses.replace(result, edited_graph=attempts[n].penman)
        return [results[n] for n in range(len(examples))]

    def _confirmed(self, attempts: Sequence[Attempt]) -> Iterator[list[Hypothesis]]:
        """Yields each attempt's best sentences that pass the checks and the round trip."""
        shortlists = [
            attempt.shortlist(beam)[: self.nbest + _SPARE_CANDIDATES]
            for attempt, beam in zip(attempts, self._generate(attempts), strict=True)
        ]
        graphs = [x.edited for x, own in zip(attempts, shortlists, strict=True) for _ in own]
        round_trip = RoundTrip(self.parser, self.vocabulary, weighs_swaps=False)
        verdicts = iter(round_trip.judge(graphs, [x.text for own in shortlists for x in own]))
        for attempt, shortlist in zip(attempts, shortlists, strict=True):
            judged = [(x, next(verdicts)) for x in shortlist]
            yield [y.added_to(x) for x, y in judged if attempt.is_confirmed(x, y)][: self.nbest]

    def _begin(self, sentence: str, parses: Sequence[str]) -> Attempt:
        """Edits a sentence's parse. It raises `NotApplicable` if there is nothing to generate."""
        if parses[0] == EMPTY_GRAPH:
            raise edits.NotApplicable("the parser found no graph for it")
        source = Source.choose(sentence, parses, self.vocabulary)
        edited = source.edited(self.edit)
        if not isinstance(edited, penman.Graph):
            raise TypeError(f"the edit returned a {type(edited).__name__}, not a penman.Graph")
        try:
            text = penman.encode(
                penman.Graph(edited.triples, edited.top, edited.epidata), indent=None
            )
            attempt = Attempt(source, text, self.vocabulary)
            self.generator.info.featuriser.inputs(Example("", attempt.edited))
        except (penman.PenmanError, RecordError) as error:
            raise edits.NotApplicable(f"the edited graph cannot be used: {error}") from None
        if attempt.is_paraphrase and self.edit is not EDITS["paraphrase"]:
            raise edits.NotApplicable("the edit did not change the graph")
        if source.fault:
            raise edits.NotApplicable(source.fault)
        if not attempt.drafts:
            raise edits.NotApplicable("no rule has another order or other words for it")
        return attempt

    def _generate(self, attempts: Sequence[Attempt]) -> list[list[Hypothesis]]:
        """Returns each attempt's candidates, from one search for each of its drafts."""
        graphs = [x.edited for x in attempts for _ in x.drafts]
        drafts = [
            encode_draft(draft, self.vocabulary.pieces, is_complete=x.keeps_concepts)
            for x in attempts
            for draft in x.drafts
        ]
        beams = iter(self.generator.search_near_drafts(graphs, drafts) if graphs else ())
        return [[x for _ in attempt.drafts for x in next(beams)] for attempt in attempts]


def _unanswered(example: Example, reason: str) -> Result:
    empty = Hypothesis("", -math.inf, warnings=(reason,) * bool(reason))
    return Result(example.id, example.source, [empty])
