"""The translator's pipeline: sentences in, with graphs that are given or parsed."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence

from amrjax.decoding.results import Hypothesis
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs
from amrjax.formats.kinds import FORMATS
from amrjax.formats.parallel import zip_parallel
from amrjax.pipelines.model_pipeline import ModelPipeline, Request
from amrjax.pipelines.parser import Parser, with_parse
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.spool import Spool
from amrjax.storage.catalogue import PARSER

log = logging.getLogger(__name__)


class Translator(ModelPipeline):
    """Translates sentences."""

    command = "translate"

    def read(
        self, inputs: Inputs, graphs: Inputs | None = None, parser: Parser | None = None
    ) -> Iterable[Entry | InputError]:
        """Reads each sentence with its graph, if the model reads graphs.

        Without `graphs`, English sentences are parsed by `parser`, or else by the built-in one.
        """
        settings = self.info.settings
        kind, sentences = settings.graph_files, inputs.sentences(settings.data.join_bpe)
        if settings.can_parse_sources and not graphs:
            checked = Spool(sentences.items)  # Parsing takes a while, so the file is read first.
            return _with_parses(checked, parser or Parser(PARSER))
        if kind and not graphs:
            needed = f"{FORMATS[kind].description}, one for each sentence"
            raise AmrjaxError(f"this model needs {needed}: give --graphs, or `graphs` in Python")
        if parser:
            log.warning("warning: no graphs need to be made, so the parser is not used")
        if graphs and not kind:
            log.warning("warning: this model takes no graphs, so those given are not read")
        # Reading to the end shows first whether the counts differ, which explains other errors.
        return Spool(
            zip_parallel(sentences, None, graphs.graphs(kind) if graphs and kind else None)
        )

    def search(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        return self.model.search([x.features for x in requests], self.settings)


def _with_parses(
    items: Iterable[Entry | InputError], parser: Parser
) -> Iterator[Entry | InputError]:
    log.info("Parsing the sentences with %s, as no graphs were given", parser.name)
    rest = iter(items)
    while chunk := list(itertools.islice(rest, parser.chunk_size)):
        sentences = [x.example.source or "" for x in chunk if isinstance(x, Entry)]
        parses = iter(parser.best_parses(sentences))
        yield from (with_parse(x, next(parses)) if isinstance(x, Entry) else x for x in chunk)
