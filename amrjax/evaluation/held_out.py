"""Decodes a dev or test split for scoring. No example is ever left out."""

import logging
from collections.abc import Iterable

import jax

from amrjax.features.batch import Features
from amrjax.graphs.example import Example
from amrjax.pipelines.registry import pipeline_of
from amrjax.runtime.errors import AmrjaxError, RecordError
from amrjax.runtime.hosts import gather
from amrjax.storage.manifest import ModelInfo
from amrjax.storage.trained_model import TrainedModel
from amrjax.tasks.registry import task_of

log = logging.getLogger(__name__)


class HeldOutSplit:
    """The examples of a split, with their features and their references."""

    def __init__(
        self, name: str, examples: Iterable[Example], model: ModelInfo, supervised: bool = False
    ) -> None:
        """With `supervised`, the features include the targets, from which losses are computed."""
        featurise = model.featuriser.supervised if supervised else model.featuriser.inputs
        self.examples, self.features = list(examples), list[Features]()
        self.references = list(map(task_of(model.settings).reference, self.examples))
        for example in self.examples:
            try:
                self.features.append(featurise(example))
            except RecordError as error:
                raise AmrjaxError(f"example {example.id} of the {name} split: {error}") from None

    def hypotheses(self, model: TrainedModel) -> list[str]:
        """Returns the best hypothesis for each example, dividing the examples among the hosts."""
        own = slice(jax.process_index(), None, count := jax.process_count())
        results = pipeline_of(model).answer_preprocessed(self.examples[own])
        for result in (x for x in results if x.error):
            log.warning("warning: example %s counts as unanswered: %s", result.id, result.error)
        by_host = gather([result.best.text for result in results])
        return [by_host[index % count][index // count] for index in range(len(self.features))]
