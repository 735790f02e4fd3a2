"""What the analyses, the report and the sheet for raters look at: systems on one set of inputs."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.preservation import Preservation
from amrjax.graphs.example import Example

if TYPE_CHECKING:
    from amrjax.storage.model_folder import TrainedModel


class Run(NamedTuple):
    """A file has sentences alone. A model has the examples as it read them, and its metrics."""

    sentences: list[str]
    model: "TrainedModel | None" = None
    examples: Sequence[Example] = ()
    metrics: Sequence[Mapping[str, float]] = ()


class System(NamedTuple):
    """Its runs differ in their seed."""

    name: str
    runs: list[Run]


@dataclass(frozen=True)
class Study:
    """`origin` says where the examples are from. The first system is the baseline."""

    origin: str
    examples: list[Example]
    systems: list[System]
    scorer: Scorer
    make_preservation: Callable[[Sequence[Example]], Preservation | None]

    @property
    def references(self) -> list[str]:
        return [example.target or "" for example in self.examples]

    @functools.cached_property
    def preservation(self) -> Preservation | None:
        """The measure of how much of each graph an output keeps, if the task has one."""
        return self.make_preservation(self.examples)
