"""The translator's pipeline: sentences in, with graphs that are given or parsed."""

import functools
import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import Hypothesis
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs
from amrjax.formats.kinds import FORMATS
from amrjax.formats.parallel import zip_parallel
from amrjax.graphs.example import Example
from amrjax.pipelines.documents import answer_by_sentence, sentences_of
from amrjax.pipelines.model_pipeline import ModelPipeline, Request
from amrjax.pipelines.parser import Parser, with_parse
from amrjax.pipelines.results import Result
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.spool import Spool
from amrjax.storage.catalogue import PARSER

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel

log = logging.getLogger(__name__)


class Translator(ModelPipeline):
    """Translates lines. One that comes without a graph is translated a sentence at a time.

    The first arguments are those of `ModelPipeline`.

    Args:
        parser: The parser of such sentences, if the model reads AMR. By default, the built-in one.
    """

    command = "translate"

    def __init__(
        self,
        model: "str | TrainedModel",
        options: SearchOptions | None = None,
        nbest: int = 1,
        parser: "str | TrainedModel | None" = None,
    ) -> None:
        super().__init__(model, options, nbest)
        self._given_parser = None if parser is None else Parser(parser)

    def read(self, inputs: Inputs, graphs: Inputs | None = None) -> Iterable[Entry | InputError]:
        """Reads each line, with its graph if graphs are given."""
        settings = self.info.settings
        kind, sentences = settings.graph_files, inputs.sentences(settings.data.join_bpe)
        if settings.can_parse_sources and not graphs:
            log.info("Parsing the sentences with %s, as no graphs were given", self._parser.name)
            return sentences.items
        if kind and not graphs:
            needed = f"{FORMATS[kind].description}, one for each sentence"
            raise AmrjaxError(f"this model needs {needed}: give --graphs, or `graphs` in Python")
        if self._given_parser:
            log.warning("warning: no graphs need to be made, so the parser is not used")
        if graphs and not kind:
            log.warning("warning: this model takes no graphs, so those given are not read")
        # Reading to the end shows first whether the counts differ, which explains other errors.
        return Spool(
            zip_parallel(sentences, None, graphs.graphs(kind) if graphs and kind else None)
        )

    def answer(self, examples: Sequence[Example]) -> list[Result]:
        language = self.info.settings.data.source_language
        sentences = [[x] if x.graph else sentences_of(x, language) for x in examples]
        return list(answer_by_sentence(examples, sentences, super().answer, _joined, self.nbest))

    def preprocess(self, examples: Sequence[Example]) -> list[Example]:
        if self.info.settings.can_parse_sources and not all(x.graph for x in examples):
            parses = self._parser.best_parses([x.source or "" for x in examples])
            examples = list(map(with_parse, examples, parses))
        return super().preprocess(examples)

    def search(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        return self.model.search([x.features for x in requests], self.settings)

    @functools.cached_property
    def _parser(self) -> Parser:
        return self._given_parser or Parser(PARSER)


def _joined(translations: Sequence[Hypothesis], starts: Sequence[int]) -> Hypothesis:
    return Hypothesis(" ".join(filter(None, (x.text for x in translations))), 0.0)
