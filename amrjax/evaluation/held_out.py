"""A model's sentences and scores on a dev or test split. No example is ever left out."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import jax

from amrjax.devices import hosts
from amrjax.errors import AmrjaxError
from amrjax.evaluation.metrics import NAMES, Scorer
from amrjax.features.batch import Features
from amrjax.graphs.amr import Fault
from amrjax.graphs.example import Example
from amrjax.storage.model_folder import Trained
from amrjax.writing import write


class HeldOut:
    """The features and the references of a split."""

    def __init__(
        self, name: str, examples: Iterable[Example], featurise: Callable[[Example], Features]
    ) -> None:
        self.features: list[Features] = []
        self.examples: list[Example] = []
        for example in examples:
            try:
                self.features.append(featurise(example))
            except Fault as fault:
                raise AmrjaxError(f"example {example.id} of the {name} split: {fault}") from None
            self.examples.append(example)
        self.references = [example.target or "" for example in self.examples]

    def hypotheses(self, model: Trained) -> list[str]:
        """Each host of a job searches its share, on the devices where `model.params` lie."""
        own = slice(jax.process_index(), None, count := jax.process_count())
        found = write(model, self.features[own], [example.graph for example in self.examples[own]])
        shares = hosts.gather([written.sentences[0].text for written in found])
        return [shares[index % count][index // count] for index in range(len(self.features))]

    def scores(self, model: Trained, names: Sequence[str] = tuple(NAMES)) -> dict[str, Any]:
        return Scorer(model.settings.score).score(self.hypotheses(model), self.references, names)
