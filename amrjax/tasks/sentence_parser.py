"""Runs a parser as one step of another job, such as translation from plain text."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from amrjax.features.batch import Lengths
from amrjax.formats.amr import read_graph
from amrjax.formats.entries import Entry
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.runtime.cache import content_key, file_hash
from amrjax.runtime.errors import InputError, RecordError
from amrjax.storage.built_in import PARSER
from amrjax.storage.config_file import CONFIG
from amrjax.storage.manifest import WEIGHTS, find_model, read_model_info
from amrjax.tasks.parsing import EMPTY_GRAPH, Parsing

if TYPE_CHECKING:
    from amrjax.storage.model_folder import TrainedModel

_CHUNK = 1_024  # This many sentences are parsed together, which bounds memory.
_LONGEST_SCORED = 512  # Scoring holds the logits of every position at once.


class SentenceParser:
    """Parses sentences with a model. Given a path, it loads the weights when it needs them."""

    def __init__(self, given: "str | TrainedModel" = PARSER) -> None:
        self._given, self.name = given, given if isinstance(given, str) else "the given model"
        info = read_model_info(given) if isinstance(given, str) else given
        if not info.settings.model.writes_graphs:
            raise InputError(self.name, None, "this model is not a parser")

    @functools.cached_property
    def model(self) -> "TrainedModel":
        """The parser, with its weights."""
        from amrjax.runtime.compilation import enable_compilation_cache
        from amrjax.storage.model_folder import load_model

        enable_compilation_cache()
        return load_model(self._given) if isinstance(self._given, str) else self._given

    @property
    def key(self) -> str:
        """A hash of the parser's weights and settings, under which its parses may be cached."""
        return content_key([file_hash(str(find_model(self.name) / x)) for x in (WEIGHTS, CONFIG)])

    def parse(self, sentences: Sequence[str], beam: int | None = None) -> list[str]:
        """Returns each sentence's best graph as a line of PENMAN, or else the empty graph.

        By default the beam size is the parser's own.
        """
        return [graphs[0] for graphs in self.beams(sentences, beam)]

    def beams(self, sentences: Sequence[str], beam: int | None = None) -> list[list[str]]:
        """Returns all the graphs that search finds for each sentence, best first. See `parse`."""
        model, examples, features = self.model, {}, []
        for sentence in dict.fromkeys(sentences):
            try:
                features.append(model.featuriser.inputs(example := Example("", source=sentence)))
                examples[sentence] = example
            except RecordError:
                continue  # It is far too long to be one sentence.
        search = dataclasses.replace(model.settings.search, beam=beam or model.settings.search.beam)
        outputs = Parsing(model.settings.with_search(search)).decode(
            model, [*examples.values()], features
        )
        found = dict(zip(examples, ([y.text for y in x.hypotheses] for x in outputs), strict=True))
        return [found.get(sentence, [EMPTY_GRAPH]) for sentence in sentences]

    def log_probs(self, sentences: Sequence[str], graphs: Sequence[Graph]) -> list[float | None]:
        """Returns each graph's log-probability given its sentence, or None for a long pair."""
        from amrjax.decoding.scoring import log_probabilities

        model, features = self.model, {}
        for n, (sentence, graph) in enumerate(zip(sentences, graphs, strict=True)):
            with contextlib.suppress(RecordError):
                pair = model.featuriser.with_target(Example("", graph, source=sentence))
                if max(Lengths.of(pair)) <= _LONGEST_SCORED:
                    features[n] = pair
        shortest = model.settings.search.min_padded_length
        scores = log_probabilities(model.network, model.params, [*features.values()], shortest)
        by_index = dict(zip(features, scores, strict=True))
        return [by_index.get(n) for n in range(len(graphs))]

    def with_graphs(self, items: Iterable[Entry | InputError]) -> Iterator[Entry | InputError]:
        """Yields each sentence's entry with its parse. An error is yielded unchanged."""
        rest = iter(items)
        while chunk := list(itertools.islice(rest, _CHUNK)):
            sentences = [x.example.source or "" for x in chunk if isinstance(x, Entry)]
            graphs = iter(self.parse(sentences))
            yield from (
                self.with_graph(x, next(graphs)) if isinstance(x, Entry) else x for x in chunk
            )

    @staticmethod
    def with_graph(entry: Entry, parse: str) -> Entry:
        """Returns an entry with its sentence's parse, and with a warning if the parse is empty."""
        old = entry.example
        failed = bool(old.source) and parse == EMPTY_GRAPH
        warnings = old.warnings + ("the parser found no graph for it",) * failed
        example = dataclasses.replace(old, graph=read_graph(parse), warnings=warnings)
        return Entry(entry.path, entry.line, example)
