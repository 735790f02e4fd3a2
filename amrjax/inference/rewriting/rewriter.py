"""Rewrites sentences by their meaning: it parses each, edits the graph, generates, and checks."""

import dataclasses
import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import penman

from amrjax.config.search import MAX_BEAM
from amrjax.formats.entries import Entry
from amrjax.graphs import edits
from amrjax.graphs.example import Example
from amrjax.inference.rewriting.attempt import Attempt
from amrjax.inference.rewriting.draft import encode_draft
from amrjax.inference.rewriting.source import Source
from amrjax.inference.round_trip import RoundTrip
from amrjax.runtime.errors import AmrjaxError, InputError, RecordError
from amrjax.tasks.parsing import EMPTY_GRAPH
from amrjax.tasks.registry import task_of
from amrjax.tasks.sentence_parser import SentenceParser

if TYPE_CHECKING:
    from amrjax.decoding.search import Hypothesis
    from amrjax.storage.model_folder import TrainedModel

log = logging.getLogger(__name__)
Edit = Callable[[penman.Graph], penman.Graph]
EDITS: dict[str, Edit] = {"paraphrase": lambda x: x, "negate": edits.negate, "swap": edits.swap}
_CHUNK = 256
_BEAM = 10  # It is wide enough to hold a sentence in several tenses and numbers.
_SPARE_CANDIDATES = 1  # This many more are parsed than are asked for, since some will fail.


class Rewritten(NamedTuple):
    """The result for one sentence.

    Attributes:
        sentence: The source sentence.
        graph: Its edited graph as one line of PENMAN, or None if it could not be edited.
        hypotheses: The sentences that passed the checks, best first.
        reason: Why there are none, if there are none and the source is not empty.
    """

    sentence: str
    graph: str | None
    hypotheses: list["Hypothesis"]
    reason: str = ""


def find_edit(edit: str | Edit) -> Edit:
    """Returns the edit with this name. A function is returned as it is."""
    if not callable(edit) and edit not in EDITS:
        raise AmrjaxError(f"the edit is {edit!r}, and not a function or one of {', '.join(EDITS)}")
    return edit if callable(edit) else EDITS[edit]


@dataclasses.dataclass(frozen=True)
class Rewriter:
    """Applies one edit to sentences, and returns up to `nbest` checked results for each."""

    generator: "TrainedModel"
    parser: SentenceParser
    edit: Edit
    nbest: int = 1

    def rewrite(self, items: Iterable[Entry | InputError]) -> Iterator[Rewritten]:
        """Yields a result for each sentence or unreadable line, and logs why any has failed."""
        rest = iter(items)
        while chunk := list(itertools.islice(rest, _CHUNK)):
            sentences = [x.example.source or "" for x in chunk if isinstance(x, Entry)]
            results = iter(self._rewrite(sentences))
            for item in chunk:
                if isinstance(item, InputError):
                    result = Rewritten("", None, [], item.cause)
                else:
                    result = next(results)
                if result.reason:
                    log.warning("%s:%s: warning: %s", item.path, item.line, result.reason)
                yield result

    def _rewrite(self, sentences: Sequence[str]) -> list[Rewritten]:
        attempts, results = {}, {}
        for sentence, parses in zip(sentences, self.parser.beams(sentences), strict=True):
            try:
                attempts[sentence] = self._begin(sentence, parses)
            except edits.NotApplicable as error:
                results[sentence] = Rewritten(sentence, None, [], str(error) if sentence else "")
        shortlists = [
            attempt.shortlist(beam)[: self.nbest + _SPARE_CANDIDATES]
            for attempt, beam in zip(attempts.values(), self._generate(attempts), strict=True)
        ]
        round_trip = RoundTrip(
            self.parser, self.generator.vocabulary, beam=None, weighs_swaps=False
        )
        judged = round_trip.judge_beams([x.edited for x in attempts.values()], shortlists)
        for (sentence, attempt), beam in zip(attempts.items(), judged, strict=True):
            passed = [x for x, verdict in beam if attempt.is_confirmed(x, verdict)][: self.nbest]
            results[sentence] = Rewritten(
                sentence, attempt.penman, passed, "" if passed else attempt.reason
            )
        return [results[sentence] for sentence in sentences]

    def _begin(self, sentence: str, parses: Sequence[str]) -> Attempt:
        """Edits a sentence's parse. It raises `NotApplicable` if there is nothing to generate."""
        if parses[0] == EMPTY_GRAPH:
            raise edits.NotApplicable("the parser found no graph for it")
        source = Source.choose(sentence, parses, self.generator.vocabulary)
        edited = source.edited(self.edit)
        if not isinstance(edited, penman.Graph):
            raise TypeError(f"the edit returned a {type(edited).__name__}, not a penman.Graph")
        try:
            text = penman.encode(
                penman.Graph(edited.triples, edited.top, edited.epidata), indent=None
            )
            attempt = Attempt(source, text, self.generator.vocabulary)
            self.generator.featuriser.inputs(Example("", attempt.edited))
        except (penman.PenmanError, RecordError) as error:
            raise edits.NotApplicable(f"the edited graph cannot be used: {error}") from None
        if attempt.is_paraphrase and self.edit is not EDITS["paraphrase"]:
            raise edits.NotApplicable("the edit did not change the graph")
        if source.fault:
            raise edits.NotApplicable(source.fault)
        if not attempt.drafts:
            raise edits.NotApplicable("no rule has another order or other words for it")
        return attempt

    def _generate(self, attempts: dict[str, Attempt]) -> list[list["Hypothesis"]]:
        """Returns each attempt's candidates, from one search for each of its drafts."""
        from amrjax.tasks.postprocess import search_near_drafts

        model, drafts = self.generator, [x.drafts for x in attempts.values()]
        beam = min(max(_BEAM, 2 * self.nbest), MAX_BEAM)
        graphs = [x.edited for x, own in zip(attempts.values(), drafts, strict=True) for _ in own]
        encoded = [
            encode_draft(draft, model.vocabulary.pieces, is_complete=x.keeps_concepts)
            for x in attempts.values()
            for draft in x.drafts
        ]
        settings = dataclasses.replace(model.settings.search, beam=beam)
        examples = [task_of(model.settings).preprocessor(Example("", x)) for x in graphs]
        beams = iter(search_near_drafts(model, settings, examples, encoded))
        return [[x for _ in own for x in next(beams)] for own in drafts]
