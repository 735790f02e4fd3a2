"""Defines a study: the outputs of several systems on the same inputs, gathered for comparison.

The analyses, the HTML report and the human rating sheet are all made from a study.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.preservation import Preservation
from amrjax.graphs.example import Example
from amrjax.tasks.registry import task_kind_of

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel


class Run(NamedTuple):
    """One set of output sentences, from a trained model or from a file of hypotheses.

    If the sentences come from a file, the other fields are left empty.

    Attributes:
        sentences: The output for each example. A parser's are lines of PENMAN.
        model: The model that wrote them.
        examples: The examples as that model read them.
        metrics: The metrics that were logged during its training.
    """

    sentences: list[str]
    model: "TrainedModel | None" = None
    examples: Sequence[Example] = ()
    metrics: Sequence[Mapping[str, float]] = ()


class System(NamedTuple):
    """A named system to evaluate, with one set of outputs for each training seed."""

    name: str
    runs: list[Run]


@dataclass(frozen=True)
class Study:
    """Systems to compare on the same examples. The first system is the baseline.

    Attributes:
        origin: Where the examples came from.
    """

    origin: str
    examples: list[Example]
    systems: list[System]
    scorer: Scorer

    @property
    def references(self) -> list[str]:
        return [example.target or "" for example in self.examples]

    @functools.cached_property
    def preservation(self) -> Preservation | None:
        """The scorer of how many concepts and relations outputs preserve, if the task has one."""
        return Preservation(self.examples) if task_kind_of(self.examples[0]).aligns_target else None
