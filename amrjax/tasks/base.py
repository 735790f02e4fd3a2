"""The interface of a task."""

import abc
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from amrjax.config.settings import Settings
from amrjax.evaluation.metrics import Scorer
from amrjax.features.batch import Features
from amrjax.features.protocol import Preprocessor
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs
from amrjax.graphs.example import Example
from amrjax.runtime.errors import AmrjaxError, InputError

if TYPE_CHECKING:
    from amrjax.datasets.builder import Builder
    from amrjax.datasets.splits import Split
    from amrjax.decoding.search import Hypothesis
    from amrjax.evaluation.preservation import Preservation
    from amrjax.storage.model_folder import TrainedModel


class Output(NamedTuple):
    """One input's hypotheses, best first, with warnings about the best."""

    hypotheses: list["Hypothesis"]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task(abc.ABC):
    """Decides what is read, what the target is, how output becomes a result, and how it is scored.

    Importing a task must not import JAX or TensorFlow, so that bad input is refused quickly.

    Attributes:
        command: The command, and the method of `Model`, that runs such a model.
        description: What such a model does, for error messages.
        input_name: What error messages call a list of its inputs.
        learns_aligner: Whether the targets are English sentences that can be aligned with graphs.
    """

    settings: Settings
    command: ClassVar[str]
    description: ClassVar[str]
    input_name: ClassVar[str]
    learns_aligner: ClassVar[bool]

    def require_command(self, command: str) -> None:
        """Raises an error if the user has called another task's command."""
        if command != self.command:
            raise AmrjaxError(f"this model {self.description}: use {self.command}, not {command}")

    @property
    @abc.abstractmethod
    def preprocessor(self) -> Preprocessor:
        """The function that turns each example into the form that the model sees."""

    @abc.abstractmethod
    def builder(self, path: str, skip: bool) -> "Builder":
        """Returns the builder for a value of `data.train`, `data.dev` or `data.test`."""

    @abc.abstractmethod
    def data_files(self) -> list[str]:
        """Returns the training and dev files that a folder or a glob matches now."""

    @abc.abstractmethod
    def with_other_graphs(self, split: "Split", path: str) -> Iterable[Example]:
        """Returns a split's examples with the graphs of another file, for `evaluate --graphs`."""

    @abc.abstractmethod
    def check_examples(self, examples: Sequence[Example], model: str) -> None:
        """Raises an error if examples that a user gave to be analysed lack the model's inputs."""

    @abc.abstractmethod
    def read_inputs(
        self, inputs: Inputs, graphs: Inputs | None, graphs_argument: str, skip: bool = False
    ) -> Iterable[Entry | InputError]:
        """Reads what a user has given to the model.

        Args:
            inputs: The main input.
            graphs: Graphs that go with the inputs, if the user gave any.
            graphs_argument: What the user calls those graphs, for error messages.
            skip: Whether the caller will carry on past a bad record.
        """

    @abc.abstractmethod
    def decode(
        self, model: "TrainedModel", examples: Sequence[Example], features: Sequence[Features]
    ) -> list[Output]:
        """Searches for each example's outputs under `self.settings.search`."""

    def scorer(self, language: str = "en") -> Scorer:
        """Returns the scorer of outputs. It uses `language` unless the task knows the language."""
        return Scorer(self.settings.score, language)

    @staticmethod
    def preservation(examples: Sequence[Example]) -> "Preservation | None":
        """Returns the measure of how much of each graph an output keeps, if the task has one."""
        return None


def truncation_warnings(best: "Hypothesis") -> tuple[str, ...]:
    """Returns a warning if the length limit ended the hypothesis."""
    return ("the sentence was cut at the length limit",) * best.truncated
