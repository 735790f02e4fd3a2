"""`amrjax.Model`, through which Python code uses a trained model."""

import dataclasses
import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import penman

from amrjax.config.ranges import require_whole_number
from amrjax.config.search import MAX_BEAM, SearchOptions
from amrjax.decoding.forced import force_decode_all
from amrjax.decoding.search import Hypothesis
from amrjax.faithfulness.explanation import Explanation, explain
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.inputs import ListInputs
from amrjax.graphs.example import Example
from amrjax.inference.predict import Prediction, make_request, predict
from amrjax.inference.warm_up import warm_up
from amrjax.runtime.errors import AmrjaxError, InputError, RecordError
from amrjax.storage.model_folder import TrainedModel
from amrjax.tasks.parsing import EMPTY_GRAPH
from amrjax.tasks.registry import task_of
from amrjax.tasks.sentence_parser import SentenceParser

if TYPE_CHECKING:
    from amrjax.inference.rewriting.rewriter import Edit

log = logging.getLogger(__name__)
Item: TypeAlias = str | penman.Graph
_LONGEST_WARM_UP = 256


class Model:
    """A trained model, as `amrjax.load` and `amrjax.train` return it.

    Every method takes a list of inputs and returns one result for each, in order. All inputs are
    checked before decoding starts. A graph is a PENMAN string or a `penman.Graph`.
    """

    def __init__(self, trained: TrainedModel) -> None:
        self._trained, self._task = trained, task_of(trained.settings)

    def generate(
        self,
        graphs: Iterable[Item],
        *,
        beam: int | None = None,
        no_repeat: int | None = None,
        require_names: bool | None = None,
        rerank: bool | None = None,
        round_trip: "bool | Model" = False,
    ) -> list[str]:
        """Returns a sentence for each AMR graph.

        An option that is left out has its value from the model's `search` keys.

        Args:
            graphs: The graphs.
            beam: The beam size, from 1 to 100.
            no_repeat: No n-gram of this many subwords is written twice. 0 allows all repeats.
            require_names: Whether to search again until every name and number appears.
            rerank: Whether to prefer sentences that seem to leave less of the graph out.
            round_trip: Whether to prefer the candidates from which the built-in parser best
                recovers the graph. A `Model` that parses is used in its place.

        Raises:
            InputError: If a graph is malformed or too large. It names the item, as `graphs[3]`.
            AmrjaxError: If this is a translation model, or an option is out of range.
        """
        self._task.require_command("generate")
        options = SearchOptions(beam, no_repeat, require_names, rerank)
        beams = self._search(self._read(graphs, "graphs"), options, round_trip=round_trip)
        return [x[0].text for x in beams]

    def translate(
        self,
        sentences: Iterable[str],
        graphs: Iterable[Item] | None = None,
        *,
        beam: int | None = None,
        no_repeat: int | None = None,
        parser: "Model | None" = None,
    ) -> list[str]:
        """Returns a translation of each sentence.

        Args:
            sentences: The source sentences. An empty one has an empty translation.
            graphs: A graph for each sentence, in the format that the model was trained on, if
                it reads graphs.
            beam: As in `generate`.
            no_repeat: As in `generate`.
            parser: If the model reads AMR and is given no `graphs`, this model parses the
                sentences. By default the built-in parser does.

        Raises:
            InputError: If an item is malformed or too large, or the two lists differ in length.
            AmrjaxError: If this model does not translate, or needs graphs and has none.
        """
        self._task.require_command("translate")
        entries = self._read(sentences, "sentences", graphs, parser)
        return [x[0].text for x in self._search(entries, SearchOptions(beam, no_repeat))]

    def parse(self, sentences: Iterable[str], *, beam: int | None = None) -> list[penman.Graph]:
        """Returns the AMR of each sentence, with `id` and `snt` in its metadata.

        A sentence that is empty, or over the limits on length, gets `(a / amr-empty)`. One
        that is over the limits also logs a warning.

        Args:
            sentences: The sentences.
            beam: As in `generate`.

        Raises:
            AmrjaxError: If this model is not a parser.
        """
        self._task.require_command("parse")
        model, given = self._trained, ListInputs(sentences, "sentences")
        requests = [make_request(x, model) for x in self._task.read_inputs(given, None, "", True)]
        results = predict(model, requests, SearchOptions(beam).apply(model.settings.search))
        graphs = []
        for number, (result, text) in enumerate(zip(results, given.texts.values(), strict=True), 1):
            if isinstance(result, InputError):
                log.warning("%s (skipped)", result)
            best = EMPTY_GRAPH if isinstance(result, InputError) else result.hypotheses[0].text
            graphs.append(penman.decode(best))
            graphs[-1].metadata = {"id": str(number), "snt": " ".join(text.split())}
        return graphs

    def nbest(
        self,
        inputs: Iterable[Item],
        /,
        n: int,
        *,
        graphs: Iterable[Item] | None = None,
        beam: int | None = None,
        no_repeat: int | None = None,
        require_names: bool | None = None,
        rerank: bool | None = None,
        round_trip: "bool | Model" = False,
    ) -> list[list[Hypothesis]]:
        """Returns the `n` best outputs of each input, best first, each with `text` and `score`.

        A list is shorter than `n` if search finds fewer outputs, as for an empty source sentence.

        Args:
            inputs: Graphs or, for a translation model or a parser, sentences.
            n: The number of outputs, from 1 to 100.
            graphs: For a translation model, as in `translate`.
            beam: The beam size. By default it is the model's own, or `n` if that is larger.
            no_repeat: As in `generate`.
            require_names: As in `generate`.
            rerank: As in `generate`.
            round_trip: As in `generate`. Each output then has `round_trip` and `doubtful` too.

        Raises:
            InputError: If an item is malformed or too large.
            AmrjaxError: If `n` or an option is out of range.
        """
        if not 1 <= require_whole_number("n", n) <= MAX_BEAM:
            raise AmrjaxError(f"n is {n}, and not from 1 to {MAX_BEAM}")
        options = SearchOptions(beam, no_repeat, require_names, rerank)
        entries = self._read(inputs, self._task.input_name, graphs)
        return self._search(entries, options, n, round_trip)

    def score(
        self,
        inputs: Iterable[Item],
        /,
        sentences: Iterable[Item],
        *,
        graphs: Iterable[Item] | None = None,
    ) -> list[float]:
        """Returns the log-probability of each output, given its input.

        It is the natural logarithm, summed over the output's subwords and its end token. Unlike
        the scores of `nbest`, it has no length penalty.

        Args:
            inputs: Graphs or, for a translation model or a parser, sentences.
            sentences: One output to score for each input. For a parser, these are graphs.
            graphs: For a translation model, as in `translate`.

        Raises:
            InputError: If an item is malformed or too large, or the lists differ in length.
        """
        model, entries = self._trained, self._read(inputs, self._task.input_name, graphs)
        examples = self._with_targets(entries, ListInputs(sentences, "sentences"))
        features = [model.featuriser.with_target(example) for example in examples]
        shortest = model.settings.search.min_padded_length
        outputs = force_decode_all(model.network, model.params, features, shortest)
        pairs = zip(outputs, features, strict=True)
        return [float(output.log_probs[: len(x["target"])].sum()) for output, x in pairs]

    def explain(
        self,
        graphs: Iterable[Item],
        sentences: Iterable[str] | None = None,
        *,
        round_trip: "bool | Model" = False,
    ) -> list[Explanation]:
        """Aligns each sentence with its graph, and reports what it seems to get wrong.

        Args:
            graphs: The graphs.
            sentences: One sentence for each graph. By default the model generates them.
            round_trip: As in `generate`. The explanations then also compare each sentence's parse
                with its graph.

        Raises:
            InputError: If an item is malformed or too large, or the lists differ in length.
            AmrjaxError: If this is a translation model.
        """
        self._task.require_command("generate")
        entries = self._read(graphs, "graphs")
        if sentences is None:
            results = self._predict(entries, SearchOptions(), 1, round_trip, explained=True)
            return [x.explanations[0] for x in results]
        given = ListInputs(sentences, "sentences")
        examples, texts = self._with_targets(entries, given), [*given.texts.values()]
        explanations = explain(self._trained, examples)
        if parser := self._checker(round_trip):
            from amrjax.inference.round_trip import RoundTrip, with_verdict

            read = [x.graph for x in examples if x.graph]
            lines = [" ".join(text.split()) for text in texts]
            verdicts = RoundTrip(parser, self._trained.vocabulary).judge(read, lines)
            explanations = map(with_verdict, explanations, read, verdicts)
        pairs = zip(explanations, texts, strict=True)
        return [dataclasses.replace(explanation, text=text) for explanation, text in pairs]

    def rewrite(
        self, sentences: Iterable[str], edit: "str | Edit", *, parser: "Model | None" = None
    ) -> list[str]:
        """Returns each sentence with its meaning edited, or an empty string if that fails.

        It parses the sentence, edits the graph, generates from it, and checks the result. For each
        failure, it logs a warning that says why.

        Args:
            sentences: English sentences.
            edit: `paraphrase`, `negate`, `swap`, or a function from a `penman.Graph` to another.
                The function may raise `amrjax.edits.NotApplicable`.
            parser: The model that parses. By default it is the built-in parser.

        Raises:
            AmrjaxError: If this model does not generate, or there is no such edit.
        """
        from amrjax.inference.rewriting.rewriter import Rewriter, find_edit

        self._task.require_command("generate")
        rewriter = Rewriter(self._trained, _parser(parser) or SentenceParser(), find_edit(edit))
        results = rewriter.rewrite(ListInputs(sentences, "sentences").sentences().items)
        return [x.hypotheses[0].text if x.hypotheses else "" for x in results]

    def warm_up(self, max_length: int = 128, *, beam: int | None = None) -> None:
        """Compiles beam search now, so that a service's first requests do not wait for that.

        Args:
            max_length: The longest input to prepare for, in subwords, from 1 to 256.
            beam: The beam size that later calls will give, if it is not the model's own.

        Raises:
            AmrjaxError: If an argument is out of range.
        """
        if not 1 <= require_whole_number("max_length", max_length) <= _LONGEST_WARM_UP:
            raise AmrjaxError(f"max_length is {max_length}, and not from 1 to {_LONGEST_WARM_UP}")
        warm_up(self._trained, SearchOptions(beam).apply(self._trained.settings.search), max_length)

    def _checker(self, round_trip: "bool | Model") -> SentenceParser | None:
        """Returns the parser that the argument `round_trip` asks for, if it asks for one."""
        if not round_trip:
            return None
        self._task.require_command("generate")
        return SentenceParser() if round_trip is True else _parser(round_trip)

    def _read(
        self,
        inputs: Iterable[Item],
        name: str,
        graphs: Iterable[Item] | None = None,
        parser: "Model | None" = None,
    ) -> list[Entry]:
        task = task_of(self._trained.settings, _parser(parser))
        extra = None if graphs is None else ListInputs(graphs, "graphs")
        entries = task.read_inputs(ListInputs(inputs, name), extra, "the argument `graphs`")
        return list(raise_first_error(entries))

    def _search(
        self,
        entries: list[Entry],
        options: SearchOptions,
        n: int = 1,
        round_trip: "bool | Model" = False,
    ) -> list[list[Hypothesis]]:
        return [x.hypotheses for x in self._predict(entries, options, n, round_trip)]

    def _predict(
        self,
        entries: list[Entry],
        options: SearchOptions,
        n: int,
        round_trip: "bool | Model",
        explained: bool = False,
    ) -> list[Prediction]:
        model, settings = self._trained, options.apply(self._trained.settings.search, n)
        requests = list(raise_first_error(make_request(x, model) for x in entries))
        results = predict(model, requests, settings, n, explained, self._checker(round_trip))
        return list(raise_first_error(results))

    def _with_targets(self, entries: list[Entry], sentences: ListInputs) -> list[Example]:
        """Returns the preprocessed examples, each with one of the sentences as its target."""
        if (count := len(sentences.texts)) != len(entries):
            cause = f"there are {count} sentences for {len(entries)} {self._task.input_name}"
            raise InputError(sentences.name, None, cause)
        examples = []
        paired = self._task.with_outputs([entry.example for entry in entries], sentences)
        for entry, example, place in zip(entries, paired, sentences.texts, strict=True):
            examples.append(self._task.preprocessor(example))
            try:
                self._trained.featuriser.with_target(examples[-1])
            except RecordError as error:
                raise InputError(f"{entry.path} with {place}", None, error.cause) from None
        return examples


def _parser(model: Model | None) -> SentenceParser | None:
    if not isinstance(model, Model | None):
        raise TypeError("a parser must be a Model, such as `amrjax.load` returns")
    return None if model is None else SentenceParser(model._trained)
