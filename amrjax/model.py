"""`amrjax.Model`, through which Python code uses a trained model."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import penman

from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import Hypothesis
from amrjax.english.values import DateOrder
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import ListInputs
from amrjax.graphs.grammar import Tense
from amrjax.pipelines.explanation import Explanation
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.model_pipeline import ModelPipeline
from amrjax.pipelines.parser import Parser
from amrjax.pipelines.registry import pipeline_of
from amrjax.pipelines.results import Parse, Text
from amrjax.pipelines.rewriting.rewriter import Edit, Rewriter
from amrjax.pipelines.translator import Translator
from amrjax.pipelines.warm_up import warm_up
from amrjax.runtime.errors import InputError
from amrjax.storage.catalogue import PARSER

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel

Item: TypeAlias = str | penman.Graph


class Model:
    """A trained model, as `amrjax.load` and `amrjax.train` return it.

    Every method takes a list of inputs and returns one result for each, in order. A graph is a
    PENMAN string or a `penman.Graph`. An input that the model cannot handle, such as one that is
    too long, gets an empty result with an `error`, and the others are answered. An option that
    several methods have is described in `generate`.
    """

    def __init__(self, trained: "TrainedModel") -> None:
        self._trained = trained

    def generate(
        self,
        graphs: Iterable[Item],
        *,
        beam: int | None = None,
        no_repeat: int | None = None,
        require_names: bool | None = None,
        rerank: bool | None = None,
        round_trip: "bool | Model" = False,
        tense: Tense | None = None,
    ) -> list[Text]:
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
            tense: `past`, `present` or `future`, for every main clause.

        Raises:
            InputError: If a graph is malformed. It names the item, as `graphs[3]`.
            AmrjaxError: If this is a translation model, or an option is out of range.
        """
        options = SearchOptions(beam, no_repeat, require_names, rerank)
        generator = Generator(self._trained, options, parser=_checker(round_trip), tense=tense)
        return list(map(Text.of, generator.run(generator.read(ListInputs(graphs, "graphs")))))

    def translate(
        self,
        sentences: Iterable[str],
        graphs: Iterable[Item] | None = None,
        *,
        beam: int | None = None,
        no_repeat: int | None = None,
        parser: "Model | None" = None,
    ) -> list[Text]:
        """Returns a translation of each sentence.

        Args:
            sentences: The source sentences. An empty one has an empty translation.
            graphs: A graph for each sentence, in the format that the model was trained on, if
                it reads graphs.
            parser: If the model reads AMR and is given no `graphs`, this model parses the
                sentences. By default the built-in parser does.

        Raises:
            InputError: If a graph is malformed, or the two lists differ in length.
            AmrjaxError: If this model does not translate, or needs graphs and has none.
        """
        given_parser = None if parser is None else _trained(parser)
        translator = Translator(self._trained, SearchOptions(beam, no_repeat), 1, given_parser)
        given_graphs = None if graphs is None else ListInputs(graphs, "graphs")
        items = translator.read(ListInputs(sentences, "sentences"), given_graphs)
        return list(map(Text.of, translator.run(items)))

    def parse(
        self,
        sentences: Iterable[str],
        *,
        beam: int | None = None,
        split: bool = False,
        date_order: DateOrder = "month_first",
    ) -> list[Parse]:
        """Returns the AMR of each text. Several sentences are joined under `multi-sentence`.

        A text that is empty, or that cannot be handled, gets `(a / amr-empty)`.

        Args:
            sentences: The texts.
            split: Whether to return a graph for each sentence instead, all in one list.
            date_order: How to read a date such as 03/04/2031, if its sentence does not show:
                `month_first` or `day_first`. The parse warns of it either way.

        Raises:
            AmrjaxError: If this model is not a parser.
        """
        parser = Parser(self._trained, SearchOptions(beam), date_order=date_order)
        items = parser.read(ListInputs(sentences, "sentences"), split)
        return list(map(Parse.of, parser.run(items)))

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
            round_trip: As in `generate`. Each output then has `round_trip` and `doubtful` too.

        Raises:
            InputError: If a graph is malformed.
            AmrjaxError: If `n` or an option is out of range.
        """
        options = SearchOptions(beam, no_repeat, require_names, rerank)
        pipeline = pipeline_of(self._trained, options, n)
        if round_trip:
            pipeline = Generator(self._trained, options, n, _checker(round_trip))
        return [[*x.hypotheses] for x in pipeline.run(self._read(pipeline, inputs, graphs))]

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
        pipeline = pipeline_of(self._trained)
        items = self._read(pipeline, inputs, graphs)
        return pipeline.score(items, ListInputs(sentences, "sentences"))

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
        generator = Generator(self._trained, parser=_checker(round_trip))
        items = list(generator.read(ListInputs(graphs, "graphs")))
        texts = [x.best.text for x in generator.run(items)] if sentences is None else sentences
        return generator.explain(items, ListInputs(texts, "sentences"))

    def rewrite(
        self, sentences: Iterable[str], edit: str | Edit, *, parser: "Model | None" = None
    ) -> list[Text]:
        """Returns each sentence with its meaning edited, or an empty string if that fails.

        It parses the sentence, edits the graph, generates from it, and checks the result. The
        `warnings` of an empty string say why it failed.

        Args:
            sentences: English sentences.
            edit: `paraphrase`, `negate`, `swap`, a tense, or a function from a `penman.Graph`
                to another. The function may raise `amrjax.edits.NotApplicable`.
            parser: The model that parses. By default it is the built-in parser.

        Raises:
            AmrjaxError: If this model does not generate, or there is no such edit.
        """
        rewriter = Rewriter(self._trained, PARSER if parser is None else _trained(parser), edit)
        return list(map(Text.of, rewriter.run(rewriter.read(ListInputs(sentences, "sentences")))))

    def warm_up(self, max_length: int = 128, *, beam: int | None = None) -> None:
        """Compiles beam search now, so that a service's first requests do not wait for that.

        Args:
            max_length: The longest input to prepare for, in subwords, from 1 to 256.
            beam: The beam size that later calls will give, if it is not the model's own.

        Raises:
            AmrjaxError: If an argument is out of range.
        """
        warm_up(pipeline_of(self._trained, SearchOptions(beam)), max_length)

    def _read(
        self, pipeline: ModelPipeline, inputs: Iterable[Item], graphs: Iterable[Item] | None
    ) -> Iterable[Entry | InputError]:
        listed = ListInputs(inputs, pipeline.input_name)
        if graphs is None:
            return pipeline.read(listed)
        return Translator(self._trained).read(listed, ListInputs(graphs, "graphs"))


def _checker(round_trip: "bool | Model") -> "str | TrainedModel | None":
    """Returns the parser that the argument `round_trip` asks for, if it asks for one."""
    if not round_trip:
        return None
    return PARSER if round_trip is True else _trained(round_trip)


def _trained(parser: Model) -> "TrainedModel":
    if not isinstance(parser, Model):
        raise TypeError("a parser must be a Model, such as `amrjax.load` returns")
    return parser._trained
