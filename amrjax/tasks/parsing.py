"""Parsing: an English sentence goes in, and its AMR comes out."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from amrjax.config.search import SearchSettings
from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.significance import Outputs
from amrjax.features.batch import Features, Lengths
from amrjax.features.graph_pieces import GraphPieces
from amrjax.features.pieces import Pieces
from amrjax.features.protocol import Preprocessor
from amrjax.features.vocabulary import WordList
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.inputs import Inputs, ListInputs
from amrjax.formats.limits import MAX_PARSED_PIECES
from amrjax.formats.penman_writer import to_penman
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.graphs.tokens import split, tokenise
from amrjax.runtime.errors import InputError
from amrjax.tasks.base import Output
from amrjax.tasks.penman_task import PenmanTask

if TYPE_CHECKING:
    from amrjax.decoding.grammar import GraphGrammar
    from amrjax.evaluation.study import Study
    from amrjax.storage.model_folder import TrainedModel

EMPTY_GRAPH = "(a / amr-empty)"
_MAX_OUTPUT_LENGTH = 900  # So a parse is always within the limits on graphs.


class Parsing(PenmanTask):
    """The parsing task. Its hypotheses' texts are graphs, each as one line of PENMAN."""

    command = "parse"
    description = "parses sentences into graphs"
    input_name = "sentences"
    learns_aligner = False
    writes_sentences = False

    @property
    def preprocessor(self) -> Preprocessor:
        return Preprocessor(sentence_is_source=True)

    def read_alone(self, inputs: Inputs) -> Iterable[Entry | InputError]:
        return inputs.sentences().items

    def with_outputs(self, examples: Sequence[Example], outputs: ListInputs) -> Iterator[Example]:
        graphs = raise_first_error(outputs.graphs("amr").items)
        for example, entry in zip(examples, graphs, strict=True):
            yield dataclasses.replace(example, graph=entry.example.graph)

    def reference(self, example: Example) -> str:
        assert example.graph is not None
        return to_penman(example.graph)

    def decode(
        self, model: "TrainedModel", examples: Sequence[Example], features: Sequence[Features]
    ) -> list[Output]:
        from amrjax.decoding.search import Hypothesis, search_ids

        settings, vocabulary = self.settings.search, model.vocabulary
        lengths = [len(x["source"]) - 1 for x in features]
        inputs = {n: x for n, x in enumerate(features) if 0 < lengths[n] <= MAX_PARSED_PIECES}
        grammar = _grammar(vocabulary.graph_pieces, vocabulary.nodes, settings.frame_penalty)
        searched = search_ids(
            model.network,
            model.params_for_search(settings),
            [*inputs.values()],
            settings,
            [grammar],
            _length_limit,
        )
        beams = dict(zip(inputs, searched, strict=True))

        def output(n: int) -> Output:
            if n not in beams:
                cause = f"it makes {lengths[n]:,} pieces, over the limit of {MAX_PARSED_PIECES}"
                warnings = (f"{cause}: split it into sentences",) * bool(lengths[n])
                return Output([Hypothesis(EMPTY_GRAPH, 0.0)], warnings)
            spellings = _original_spellings(examples[n].source or "", vocabulary.pieces)
            hypotheses = []
            for ids, score, truncated in beams[n]:
                graph = _respelled(vocabulary.graph_pieces.decode(ids), spellings)
                hypotheses.append(Hypothesis(to_penman(graph), score, truncated))
            warnings = ("the graph was cut at the length limit",) * hypotheses[0].truncated
            return Output(hypotheses, warnings)

        return [output(n) for n in range(len(features))]

    def scorer(self, language: str = "en") -> Scorer:
        from amrjax.evaluation.smatch.scorer import SmatchScorer

        return SmatchScorer(self.settings.score)

    def compare(
        self, systems: Sequence[Outputs], references: Sequence[str], scorer: Scorer
    ) -> dict[str, Any]:
        from amrjax.evaluation.smatch.scorer import read_graphs
        from amrjax.evaluation.smatch.scores import Parses, compare_parsers

        parses = [Parses(name, list(map(read_graphs, runs))) for name, runs in systems]
        return compare_parsers(parses, read_graphs(references))

    @staticmethod
    def report(study: "Study", examples: int) -> str:
        from amrjax.evaluation.report.parses import render_parses

        return render_parses(study, examples)


@functools.lru_cache(4)
def _grammar(target: GraphPieces, concepts: WordList, frame_penalty: float) -> "GraphGrammar":
    from amrjax.decoding.grammar import GraphGrammar

    return GraphGrammar.of(target, concepts.words, frame_penalty)


def _length_limit(lengths: Lengths, settings: SearchSettings) -> int:
    from amrjax.decoding.search import length_limit

    return min(length_limit(lengths, settings), _MAX_OUTPUT_LENGTH)


def _original_spellings(sentence: str, pieces: Pieces) -> dict[str, str]:
    """Maps each word as the model read it, such as `Lodz`, to its own spelling, such as `Łódź`."""
    words = [sentence[start:end] for start, end in (*split(sentence), *tokenise(sentence))]
    words += [part for word in words for part in word.split("-")]
    return {pieces.respell(word): word for word in reversed(words)} | {x: x for x in words}


def _respelled(graph: Graph, spellings: dict[str, str]) -> Graph:
    def restored(node: int, label: str) -> str:
        is_constant = node in graph.literals and label not in ("-", "+")
        return " ".join(spellings.get(x, x) for x in label.split()) if is_constant else label

    return dataclasses.replace(
        graph, nodes=tuple(map(restored, range(len(graph.nodes)), graph.nodes))
    )
