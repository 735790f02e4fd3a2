"""What the analyses, the report and the sheet for raters look at: systems on one set of inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from amrjax.evaluation.metrics import Scorer
from amrjax.graphs.example import Example

if TYPE_CHECKING:
    from amrjax.storage.model_folder import Trained


class Run(NamedTuple):
    """A file has sentences alone. A model has the examples as it read them, and its metrics."""

    sentences: list[str]
    model: "Trained | None" = None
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

    @property
    def references(self) -> list[str]:
        return [example.target or "" for example in self.examples]

    @property
    def translates(self) -> bool:
        return self.examples[0].source is not None
