"""AMR-to-text generation: a graph goes in, and an English sentence comes out."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from amrjax.features.batch import Features
from amrjax.features.protocol import AlignmentTokeniser, Preprocessor
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs
from amrjax.graphs.example import Example
from amrjax.runtime.errors import InputError
from amrjax.tasks.base import Output, truncation_warnings
from amrjax.tasks.penman_task import PenmanTask

if TYPE_CHECKING:
    from amrjax.evaluation.preservation import Preservation
    from amrjax.storage.model_folder import TrainedModel


class Generation(PenmanTask):
    """The AMR-to-text task."""

    command = "generate"
    description = "writes text from graphs"
    input_name = "graphs"
    learns_aligner = True

    @property
    def preprocessor(self) -> Preprocessor:
        features = self.settings.features
        tokeniser = AlignmentTokeniser() if features.tokenise else None
        return Preprocessor(tokeniser, lowercase=features.lowercase)

    def read_alone(self, inputs: Inputs) -> Iterable[Entry | InputError]:
        return inputs.graphs("amr").items

    def decode(
        self, model: "TrainedModel", examples: Sequence[Example], features: Sequence[Features]
    ) -> list[Output]:
        from amrjax.decoding.search import search
        from amrjax.tasks import postprocess

        settings, pieces = self.settings.search, model.vocabulary.pieces
        graphs = [example.graph for example in examples if example.graph]
        if settings.require_names:
            beams = postprocess.search_with_names(model, settings, graphs, features)
        else:
            beams = search(
                model.network, model.params_for_search(settings), pieces, features, settings
            )
        beams = postprocess.restore_spellings(pieces, graphs, beams)
        if settings.negation_penalty:
            beams = postprocess.prefer_negations(model, settings.negation_penalty, graphs, beams)
        if settings.rerank:
            beams = postprocess.rerank(model, graphs, beams)
        return [
            Output(
                beam,
                truncation_warnings(beam[0])
                + postprocess.name_warnings(model, settings, graph, beam[0].text),
            )
            for graph, beam in zip(graphs, beams, strict=True)
        ]

    @staticmethod
    def preservation(examples: Sequence[Example]) -> "Preservation":
        from amrjax.evaluation.preservation import Preservation

        return Preservation(examples)
