"""What generation and parsing share: both train on PENMAN files of graphs with sentences."""

import abc
import contextlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs
from amrjax.formats.listing import list_files
from amrjax.graphs.example import Example
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.tasks.base import Task

if TYPE_CHECKING:
    from amrjax.datasets.builder import Builder
    from amrjax.datasets.splits import Split

_NO_OTHER_GRAPHS = "is for a model that translates with graphs from a file"


class PenmanTask(Task):
    """A task whose data is PENMAN files in which each graph has its sentence."""

    def builder(self, path: str, skip: bool) -> "Builder":
        from amrjax.datasets.amr_corpora import PenmanFiles

        return PenmanFiles({"train": list_files(path)}, self.settings.data.layout, skip=skip)

    def data_files(self) -> list[str]:
        files = []
        for pattern in filter(None, (self.settings.data.train, self.settings.data.dev)):
            with contextlib.suppress(InputError):  # A finished run's data may be gone.
                files += list_files(pattern)
        return files

    def with_other_graphs(self, split: "Split", path: str) -> Iterable[Example]:
        raise AmrjaxError(f"--graphs {_NO_OTHER_GRAPHS}")

    def check_examples(self, examples: Sequence[Example], model: str) -> None:
        if examples[0].source is not None:
            raise InputError(model, None, "this model takes --graphs alone")

    def read_inputs(
        self, inputs: Inputs, graphs: Inputs | None, graphs_argument: str, skip: bool = False
    ) -> Iterable[Entry | InputError]:
        if graphs:
            raise AmrjaxError(f"{graphs_argument} {_NO_OTHER_GRAPHS}")
        return self.read_alone(inputs)

    @abc.abstractmethod
    def read_alone(self, inputs: Inputs) -> Iterable[Entry | InputError]:
        """Reads the model's one kind of input, which is either graphs or sentences."""
