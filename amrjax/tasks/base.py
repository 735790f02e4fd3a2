"""The interface that each task (generation, translation or parsing) implements."""

import abc
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from amrjax.config.settings import Settings
from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.significance import Outputs, compare
from amrjax.features.batch import Features
from amrjax.features.protocol import Preprocessor
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs, ListInputs
from amrjax.formats.lines import string_lines
from amrjax.graphs.example import Example
from amrjax.graphs.tokens import tokenise
from amrjax.runtime.errors import AmrjaxError, InputError

if TYPE_CHECKING:
    from amrjax.datasets.builder import Builder
    from amrjax.datasets.splits import Split
    from amrjax.decoding.search import Hypothesis
    from amrjax.evaluation.preservation import Preservation
    from amrjax.evaluation.study import Study
    from amrjax.storage.model_folder import TrainedModel
    from amrjax.tasks.sentence_parser import SentenceParser


class Output(NamedTuple):
    """One input's hypotheses, best first, with any warnings about the best hypothesis."""

    hypotheses: list["Hypothesis"]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task(abc.ABC):
    """Defines how one task reads data, decodes and scores.

    Importing a task must not import JAX or TensorFlow, so that bad input is refused quickly.

    Attributes:
        parser: The parser for source sentences that come without graphs, if the user named one.
        command: The command, and the method of `Model`, that runs such a model.
        description: What such a model does, for error messages.
        input_name: What error messages call a list of its inputs.
        learns_aligner: Whether the targets are English sentences that can be aligned with graphs.
        writes_sentences: Whether its outputs are sentences, which the analyses and raters need.
    """

    settings: Settings
    parser: "SentenceParser | None" = None
    command: ClassVar[str]
    description: ClassVar[str]
    input_name: ClassVar[str]
    learns_aligner: ClassVar[bool]
    writes_sentences: ClassVar[bool] = True

    def require_command(self, command: str) -> None:
        """Raises an error if a user runs the model with the command of another task."""
        if command != self.command:
            raise AmrjaxError(f"this model {self.description}: use {self.command}, not {command}")

    @property
    @abc.abstractmethod
    def preprocessor(self) -> Preprocessor:
        """The function that turns each example into the form that the model sees."""

    @abc.abstractmethod
    def builder(self, path: str, skip: bool) -> "Builder":
        """Returns the TFDS dataset builder that reads the user's data at `path`.

        `path` is the value of `data.train`, `data.dev` or `data.test`. With `skip`, malformed
        examples are left out.
        """

    def completed(self, builder: "Builder") -> "Builder":
        """Returns a built-in dataset's builder, with any inputs added that the model also needs."""
        return builder

    @abc.abstractmethod
    def data_files(self) -> list[str]:
        """Returns the files that `data.train` and `data.dev` match now, if they are patterns.

        A folder or a glob may have gained files since a run finished.
        """

    @abc.abstractmethod
    def with_other_graphs(self, split: "Split", path: str) -> Iterable[Example]:
        """Returns a split's examples, with their graphs replaced by those in the file `path`.

        `evaluate --graphs` uses this.
        """

    @abc.abstractmethod
    def check_examples(self, examples: Sequence[Example], model: str) -> None:
        """Raises an error if a user's examples do not have the inputs that the model reads.

        `model` is the model's path, for the error message.
        """

    @abc.abstractmethod
    def read_inputs(
        self, inputs: Inputs, graphs: Inputs | None, graphs_argument: str, skip: bool = False
    ) -> Iterable[Entry | InputError]:
        """Parses a user's inputs to the model, giving an example or an error for each.

        Args:
            inputs: The graphs for generation, or else the source sentences.
            graphs: Graphs that go with the inputs, if the user gave any.
            graphs_argument: The name of the flag or argument that gives `graphs`, for messages.
            skip: Whether the caller will carry on past a bad record.
        """

    @abc.abstractmethod
    def decode(
        self, model: "TrainedModel", examples: Sequence[Example], features: Sequence[Features]
    ) -> list[Output]:
        """Decodes each example with beam search, using the settings in `self.settings.search`."""

    def with_outputs(self, examples: Sequence[Example], outputs: ListInputs) -> Iterator[Example]:
        """Yields each input's example with the output that a user gave for it as its target."""
        for example, (place, given) in zip(examples, outputs.texts.items(), strict=True):
            text = " ".join(given.split())
            if fault := next(string_lines(f"{text}\n", place)).fault:
                raise InputError(place, None, fault)
            yield replace(example, target=text, tokens=tokenise(text))

    def reference(self, example: Example) -> str:
        """Returns the text that a preprocessed example's best hypothesis is scored against."""
        return example.target or ""

    def scorer(self, language: str = "en") -> Scorer:
        """Returns the scorer that computes BLEU and the other metrics for this task.

        `language` is the outputs' language. Translation ignores it, and uses its target language.
        """
        return Scorer(self.settings.score, language)

    def compare(
        self, systems: Sequence[Outputs], references: Sequence[str], scorer: Scorer
    ) -> dict[str, Any]:
        """Returns each system's scores, and its significance against the first system."""
        return compare(systems, references, scorer)

    @staticmethod
    def report(study: "Study", examples: int) -> str:
        """Returns the HTML report on a study's systems, which shows this many examples."""
        from amrjax.evaluation.report.page import render

        return render(study, examples)

    @staticmethod
    def preservation(examples: Sequence[Example]) -> "Preservation | None":
        """Returns a scorer of how many concepts and relations outputs preserve, or None."""
        return None


def truncation_warnings(best: "Hypothesis") -> tuple[str, ...]:
    """Returns a warning if the length limit ended the hypothesis."""
    return ("the sentence was cut at the length limit",) * best.truncated
