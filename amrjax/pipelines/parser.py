"""The parser's pipeline: English sentences in, and graphs out."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

import numpy as np
from jaxtyping import Int

from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import Hypothesis, WrittenGraph
from amrjax.english.anchors import Anchors
from amrjax.english.values import DateOrder
from amrjax.features.anchor_table import encode_anchors
from amrjax.features.batch import Features, Lengths
from amrjax.formats.amr import read_graph
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.inputs import Inputs, ListInputs
from amrjax.formats.limits import MAX_PARSED_PIECES
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.graphs.joining import join_sentences
from amrjax.pipelines.documents import answer_by_sentence, sentences_of, split_entries
from amrjax.pipelines.model_pipeline import ModelPipeline, Request
from amrjax.pipelines.parse_reading import Reading, read_parse, with_grammar
from amrjax.pipelines.results import Result
from amrjax.runtime.errors import AmrjaxError, InputError, RecordError

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel

EMPTY_GRAPH = "(a / amr-empty)"
_LONGEST_SCORED = 512  # Longer pairs are scored step by step, which is too slow for ranking.
# In nats. The smallest that works puts a value where it fits best, and the last places any value.
_PENALTIES_FOR_A_LOST_VALUE = (9, 25)


class Parser(ModelPipeline):
    """Parses lines of English. The text of each hypothesis is a graph, as one line of PENMAN.

    The first arguments are those of `ModelPipeline`.

    Args:
        date_order: How to read a date such as 03/04/2031, if no other date in its sentence shows.
    """

    command = "parse"
    placeholder = EMPTY_GRAPH

    def __init__(
        self,
        model: "str | TrainedModel",
        options: SearchOptions | None = None,
        nbest: int = 1,
        date_order: DateOrder = "month_first",
    ) -> None:
        super().__init__(model, options, nbest)
        if date_order not in get_args(DateOrder):
            raise AmrjaxError(f"date_order is {date_order!r}, and not day_first or month_first")
        self._date_order = date_order

    def read(self, inputs: Inputs, split: bool = False) -> Iterable[Entry | InputError]:
        """Reads each line as it is written or, with `split`, each of its sentences."""
        items = inputs.sentences().items
        return split_entries(items) if split else items

    def answer(self, examples: Sequence[Example]) -> list[Result]:
        # Spans count the user's characters, so the text is preprocessed only in `featurise`.
        return self.answer_preprocessed(examples)

    def answer_preprocessed(self, examples: Sequence[Example]) -> list[Result]:
        sentences = [
            sentences_of(x) if x.start is None else [replace(x, start=0)] for x in examples
        ]
        return list(
            answer_by_sentence(
                examples, sentences, super().answer_preprocessed, _joined, self.nbest
            )
        )

    def featurise(self, example: Example) -> Features | None:
        features = super().featurise(self.task.preprocessor(example))
        if features and (length := len(features["source"]) - 1) > MAX_PARSED_PIECES:
            cause = f"a sentence makes {length:,} pieces, over the limit of {MAX_PARSED_PIECES}"
            raise RecordError(cause)
        return features

    def search(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        """Searches, and then again for each sentence whose best graph lacks one of its values."""
        vocabulary, penalty = self.info.vocabulary, self.settings.coverage_penalty
        anchors = [
            Anchors.of(x.example.source or "", vocabulary, self._date_order) for x in requests
        ]

        def search(rows: Sequence[int], for_a_value: int) -> Iterator[list[Reading]]:
            tables = [self.anchor_table(anchors[n], for_a_value) for n in rows if self._is_anchored]
            inputs = [requests[n].features for n in rows]
            beams = self.model.search_graphs(inputs, self.settings, tables, len(requests))
            return (self.best_readings(b, anchors[n]) for n, b in zip(rows, beams, strict=True))

        beams = list(search(range(len(requests)), 0))
        for for_a_value in _PENALTIES_FOR_A_LOST_VALUE * bool(penalty and self._is_anchored):
            if not (lacking := [n for n, beam in enumerate(beams) if beam[0].lacks_a_value]):
                break
            for n, beam in zip(lacking, search(lacking, for_a_value), strict=True):
                beams[n] = _ranked([*beams[n], *beam])[: self.nbest]
        hypotheses = [[reading.hypothesis for reading in beam] for beam in beams]
        return self._with_grammar(anchors, hypotheses)

    def best_parses(self, sentences: Sequence[str]) -> list[str]:
        """Returns each sentence's best graph as a line of PENMAN, or else the empty graph."""
        distinct = dict.fromkeys(sentences)
        results = self.answer([Example("", source=sentence) for sentence in distinct])
        parses = dict(zip(distinct, (result.best.text for result in results), strict=True))
        return [parses[sentence] for sentence in sentences]

    def log_probs(self, sentences: Sequence[str], graphs: Sequence[Graph]) -> list[float | None]:
        """Returns each graph's log-probability given its sentence, or None for a long pair."""
        pairs = {}
        for n, (sentence, graph) in enumerate(zip(sentences, graphs, strict=True)):
            with contextlib.suppress(RecordError):
                pair = self.info.featuriser.with_target(Example("", graph, source=sentence))
                if max(Lengths.of(pair)) <= _LONGEST_SCORED:
                    pairs[n] = pair
        scores = dict(zip(pairs, self.model.score([*pairs.values()]), strict=True))
        return [scores.get(n) for n in range(len(graphs))]

    def _with_outputs(self, examples: Sequence[Example], outputs: ListInputs) -> Iterator[Example]:
        graphs = raise_first_error(outputs.graphs("amr").items)
        for example, entry in zip(examples, graphs, strict=True):
            yield replace(example, graph=entry.example.graph)

    @property
    def _is_anchored(self) -> bool:
        return self.info.settings.model.is_anchored

    def anchor_table(self, anchors: Anchors, for_a_value: int = 0) -> Int[np.ndarray, "rows 5"]:
        """Returns what search may point at. `for_a_value` raises the penalty for a lost value."""
        penalties = dict.fromkeys(anchors.required, self.settings.coverage_penalty)
        if for_a_value:
            penalties |= dict.fromkeys(anchors.required & anchors.values.keys(), for_a_value)
        return encode_anchors(anchors, self.info.vocabulary.pieces, penalties)

    def best_readings(self, beam: Sequence[WrittenGraph], anchors: Anchors) -> list[Reading]:
        """Returns the best of a beam, once each has been charged for what it lacks or invents."""
        best: list[Reading] = []
        for written in sorted(beam, key=lambda x: -x.score):
            if len(best) >= self.nbest and written.score <= best[-1].hypothesis.score:
                break  # A charge can only lower a score.
            reading = read_parse(written, anchors, self.info.vocabulary)
            best = _ranked([*best, reading.charged(self.settings.coverage_penalty)])[: self.nbest]
        return best

    def _with_grammar(
        self, anchors: Sequence[Anchors], beams: list[list[Hypothesis]]
    ) -> list[list[Hypothesis]]:
        """Gives each node the tense or the number of its word, if the model has a tagger."""
        if not (tagger := self.model.tagger):
            return beams
        tags = tagger.tag([x.text for x in anchors], [x.tokens for x in anchors])
        return [
            [with_grammar(x, dict(zip(own.tokens, features, strict=True))) for x in beam]
            for own, features, beam in zip(anchors, tags, beams, strict=True)
        ]


def with_parse(example: Example, parse: str) -> Example:
    """Returns a sentence with its parse as its graph, and with a warning if that is empty."""
    try:
        graph = read_graph(parse)
    except RecordError:  # The sentences of a long line can make a graph that is over the limits.
        graph = read_graph(parse := EMPTY_GRAPH)
    failed = bool(example.source) and parse == EMPTY_GRAPH
    warnings = example.warnings + ("the parser found no graph for it",) * failed
    return replace(example, graph=graph, warnings=warnings)


def _ranked(readings: Sequence[Reading]) -> list[Reading]:
    """Sorts readings, best first, and leaves out any whose graph a better one has."""
    distinct: dict[str, Reading] = {}
    for reading in sorted(readings, key=lambda x: -x.hypothesis.score):
        distinct.setdefault(reading.hypothesis.text, reading)
    return list(distinct.values())


def _joined(parses: Sequence[Hypothesis], starts: Sequence[int]) -> Hypothesis:
    """Joins the parses of a line's sentences, and makes their spans count from the line's start."""
    if len(parses) == 1:
        text, names = parses[0].text, [{x: x for x in parses[0].spans}]
    else:
        text, names = join_sentences([x.text for x in parses])
    marks = [x.doubtful for x in parses if x.doubtful is not None]
    joined = Hypothesis(text, 0.0, doubtful=max(marks, default=None))
    for parse, start, name in zip(parses, starts, names, strict=True):
        joined.spans.update({name[x]: (start + a, start + b) for x, (a, b) in parse.spans.items()})
        joined.grammar.update({name[x]: features for x, features in parse.grammar.items()})
    return joined
