"""Translation: a sentence goes in, with its graph if the model reads one."""

import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from amrjax.evaluation.metrics import Scorer
from amrjax.features.batch import Features
from amrjax.features.protocol import MosesTokeniser, Preprocessor
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.inputs import Inputs
from amrjax.formats.kinds import FORMATS
from amrjax.formats.parallel import raise_count_error_first, zip_parallel
from amrjax.graphs.example import Example
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.spool import Spool
from amrjax.tasks.base import Output, Task, truncation_warnings
from amrjax.tasks.sentence_parser import SentenceParser

if TYPE_CHECKING:
    from amrjax.datasets.builder import Builder
    from amrjax.datasets.splits import Split
    from amrjax.storage.model_folder import TrainedModel

log = logging.getLogger(__name__)


class Translation(Task):
    """The translation task, which trains on parallel files of sentences and, optionally, graphs."""

    command = "translate"
    description = "translates sentences"
    input_name = "sources"
    learns_aligner = False

    @property
    def preprocessor(self) -> Preprocessor:
        data, features = self.settings.data, self.settings.features
        moses = MosesTokeniser(data.source_language, data.target_language)
        return Preprocessor(
            moses if features.tokenise else None, data.graphs == "self", features.lowercase
        )

    def builder(self, path: str, skip: bool) -> "Builder":
        from amrjax.datasets.parallel_corpora import ParallelFiles, prefixed_files
        from amrjax.datasets.parsed_corpus import ParsedFiles

        settings, kind = self.settings, self.settings.graph_files
        files = prefixed_files(path, settings.data, kind, settings.can_parse_sources)
        if kind and len(files) == 2:
            return ParsedFiles({"train": files}, SentenceParser(), skip=skip)
        return ParallelFiles({"train": files}, kind, settings.data.layout, skip=skip)

    def completed(self, builder: "Builder") -> "Builder":
        from amrjax.datasets.parsed_corpus import ParsedFiles

        return (
            ParsedFiles(builder.files, SentenceParser()) if self.settings.graph_files else builder
        )

    def data_files(self) -> list[str]:
        return []  # A prefix always names the same files.

    def with_other_graphs(self, split: "Split", path: str) -> Iterable[Example]:
        if not (kind := self.settings.graph_files):
            raise AmrjaxError("--graphs is for a model that translates with graphs from a file")
        return split.with_graphs(path, kind)

    def check_examples(self, examples: Sequence[Example], model: str) -> None:
        if examples[0].source is None:
            raise InputError(model, None, "this model takes --source and --ref")
        if self.settings.graph_files and examples[0].graph is None:
            raise InputError(model, None, "this model needs --graphs")

    def read_inputs(
        self, inputs: Inputs, graphs: Inputs | None, graphs_argument: str, skip: bool = False
    ) -> Iterable[Entry | InputError]:
        kind = self.settings.graph_files
        if self.settings.can_parse_sources and not graphs:
            # The whole input is checked first, because parsing it takes a while.
            lines = inputs.sentences().items
            sentences = Spool(lines if skip else raise_first_error(lines))
            parser = self.parser or SentenceParser()
            log.info(
                "Parsing the sentences with %s, as there is no %s", parser.name, graphs_argument
            )
            return parser.with_graphs(sentences)
        if kind and not graphs:
            needed = f"{FORMATS[kind].description}, one for each sentence"
            raise AmrjaxError(f"this model needs {needed}: give {graphs_argument}")
        if self.parser:
            log.warning("warning: no graphs need to be made, so the parser is not used")
        if graphs and not kind:
            log.warning("warning: this model takes no graphs, so %s is not read", graphs_argument)
        items = zip_parallel(
            inputs.sentences(), graphs=graphs.graphs(kind) if graphs and kind else None
        )
        return items if skip else raise_count_error_first(items)

    def decode(
        self, model: "TrainedModel", examples: Sequence[Example], features: Sequence[Features]
    ) -> list[Output]:
        from amrjax.decoding.search import Hypothesis, search

        # An empty sentence is its end token alone, and its translation is empty.
        inputs = {index: x for index, x in enumerate(features) if len(x["source"]) > 1}
        settings, pieces = self.settings.search, model.vocabulary.pieces
        searched = search(
            model.network, model.params_for_search(settings), pieces, [*inputs.values()], settings
        )
        beams = dict(zip(inputs, searched, strict=True))
        ordered = (beams.get(index, [Hypothesis("", 0.0)]) for index in range(len(features)))
        return [Output(beam, truncation_warnings(beam[0])) for beam in ordered]

    def scorer(self, language: str = "en") -> Scorer:
        return super().scorer(self.settings.data.target_language)
