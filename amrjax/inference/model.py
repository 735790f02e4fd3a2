"""`amrjax.Model`, through which Python code uses a trained model."""

import dataclasses
import logging
from collections.abc import Iterable
from typing import TypeAlias

import penman

from amrjax.config.ranges import require_whole_number
from amrjax.config.search import MAX_BEAM, SearchOptions
from amrjax.decoding.forced import force_decode_all
from amrjax.decoding.search import Hypothesis
from amrjax.faithfulness.explanation import Explanation, explain
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.inputs import ListInputs
from amrjax.graphs.example import Example
from amrjax.inference.predict import make_request, predict
from amrjax.runtime.errors import AmrjaxError, InputError, RecordError
from amrjax.storage.model_folder import TrainedModel
from amrjax.tasks.parsing import EMPTY_GRAPH
from amrjax.tasks.registry import task_of
from amrjax.tasks.sentence_parser import SentenceParser

log = logging.getLogger(__name__)
Item: TypeAlias = str | penman.Graph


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
    ) -> list[str]:
        """Returns a sentence for each AMR graph.

        An option that is left out has its value from the model's `search` keys.

        Args:
            graphs: The graphs.
            beam: The beam size, from 1 to 100.
            no_repeat: No n-gram of this many subwords is written twice. 0 allows all repeats.
            require_names: Whether to search again until every name and number appears.
            rerank: Whether to prefer sentences that seem to leave less of the graph out.

        Raises:
            InputError: If a graph is malformed or too large. It names the item, as `graphs[3]`.
            AmrjaxError: If this is a translation model, or an option is out of range.
        """
        self._task.require_command("generate")
        options = SearchOptions(beam, no_repeat, require_names, rerank)
        return [x[0].text for x in self._search(self._read(graphs, "graphs"), options)]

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
            parser: A model that parses the sentences, for a model that reads AMR and is given no
                `graphs`.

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

        Raises:
            InputError: If an item is malformed or too large.
            AmrjaxError: If `n` or an option is out of range.
        """
        if not 1 <= require_whole_number("n", n) <= MAX_BEAM:
            raise AmrjaxError(f"n is {n}, and not from 1 to {MAX_BEAM}")
        options = SearchOptions(beam, no_repeat, require_names, rerank)
        return self._search(self._read(inputs, self._task.input_name, graphs), options, n)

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
        outputs = zip(
            force_decode_all(model.network, model.params, features), features, strict=True
        )
        return [float(output.log_probs[: len(x["target"])].sum()) for output, x in outputs]

    def explain(
        self, graphs: Iterable[Item], sentences: Iterable[str] | None = None
    ) -> list[Explanation]:
        """Aligns each sentence with its graph, and reports what it seems to have dropped.

        Args:
            graphs: The graphs.
            sentences: One sentence for each graph. By default the model generates them.

        Raises:
            InputError: If an item is malformed or too large, or the lists differ in length.
            AmrjaxError: If this is a translation model.
        """
        self._task.require_command("generate")
        entries = self._read(graphs, "graphs")
        if sentences is None:
            sentences = [x[0].text for x in self._search(entries, SearchOptions())]
        given = ListInputs(sentences, "sentences")
        explanations = explain(self._trained, self._with_targets(entries, given))
        pairs = zip(explanations, given.texts.values(), strict=True)
        return [dataclasses.replace(explanation, text=text) for explanation, text in pairs]

    def _read(
        self,
        inputs: Iterable[Item],
        name: str,
        graphs: Iterable[Item] | None = None,
        parser: "Model | None" = None,
    ) -> list[Entry]:
        if not isinstance(parser, Model | None):
            raise TypeError("parser must be a Model, such as `amrjax.load` returns")
        task = task_of(self._trained.settings, SentenceParser(parser._trained) if parser else None)
        extra = None if graphs is None else ListInputs(graphs, "graphs")
        entries = task.read_inputs(ListInputs(inputs, name), extra, "the argument `graphs`")
        return list(raise_first_error(entries))

    def _search(
        self, entries: list[Entry], options: SearchOptions, n: int = 1
    ) -> list[list[Hypothesis]]:
        settings = options.apply(self._trained.settings.search, n)
        requests = list(raise_first_error(make_request(x, self._trained) for x in entries))
        return [
            x.hypotheses[:n] for x in raise_first_error(predict(self._trained, requests, settings))
        ]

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
