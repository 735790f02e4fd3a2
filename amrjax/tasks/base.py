"""What differs between the tasks: which side of an example is the input, and how it is scored."""

import abc
from dataclasses import dataclass
from typing import ClassVar, Literal

from amrjax.config.settings import Settings
from amrjax.features.preprocessing import Preprocessor
from amrjax.graphs.example import Example


@dataclass(frozen=True)
class Task(abc.ABC):
    """A task, with the settings of one run.

    Attributes:
        command: The command, and the method of `Model`, that runs such a model.
        description: What such a model does, for error messages.
        score: The score that compares its outputs with their references.
        reads_parallel_files: Whether its data is line-matched files, and not graphs with sentences.
        aligns_target: Whether each target is the English sentence of its graph.
    """

    settings: Settings
    command: ClassVar[str]
    description: ClassVar[str]
    score: ClassVar[Literal["bleu", "smatch"]] = "bleu"
    reads_parallel_files: ClassVar[bool] = False
    aligns_target: ClassVar[bool] = False

    @property
    @abc.abstractmethod
    def preprocessor(self) -> Preprocessor:
        """The function that turns each example into the form that the model sees."""

    @property
    def target_language(self) -> str | None:
        """The language of the outputs, if the settings name it."""
        return None

    def reference(self, example: Example) -> str:
        """Returns the text that a preprocessed example's best hypothesis is scored against."""
        return example.target or ""
