"""A pipeline that runs one model: it makes each input's arrays, and has the model search."""

import abc
import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import Hypothesis
from amrjax.english.tokens import tokenise
from amrjax.features.batch import Features
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.inputs import ListInputs
from amrjax.formats.lines import string_lines
from amrjax.graphs.example import Example
from amrjax.pipelines.base import Pipeline
from amrjax.pipelines.results import Result
from amrjax.runtime.errors import AmrjaxError, InputError, RecordError
from amrjax.storage.manifest import ModelInfo, read_model_info
from amrjax.tasks.registry import task_of

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel

# A piece takes one core about half a minute.
_PIECE_OF_A_SMALL_MODEL, _SMALLEST_PIECE, _PIECE_ON_AN_ACCELERATOR = 128, 64, 2_048


class Request(NamedTuple):
    """A preprocessed input, with the arrays that its model reads."""

    example: Example
    features: Features


class ModelPipeline(Pipeline):
    """The base class of `Parser`, `Generator` and `Translator`.

    Args:
        model: A model, or its path or address. Its weights are then loaded at the first search.
        options: What replaces the model's own search settings.
        nbest: The number of hypotheses to keep for each input.
    """

    command: ClassVar[str]

    def __init__(
        self, model: "str | TrainedModel", options: SearchOptions | None = None, nbest: int = 1
    ) -> None:
        self._given, self.nbest = model, nbest
        self.name = model if isinstance(model, str) else "the given model"
        self.info: ModelInfo = read_model_info(model) if isinstance(model, str) else model
        self.task = task_of(self.info.settings)
        if self.task.command != self.command:
            remedy = f"use {self.task.command}, not {self.command}"
            raise AmrjaxError(f"{self.name} {self.task.description}: {remedy}")
        self.settings = (options or SearchOptions()).apply(self.info.settings, nbest)

    @functools.cached_property
    def model(self) -> "TrainedModel":
        """The model with its weights."""
        from amrjax.storage.model_folder import load_model  # It loads JAX.

        return load_model(self._given) if isinstance(self._given, str) else self._given

    @abc.abstractmethod
    def search(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        """Returns each input's hypotheses, best first, each with its own warnings."""

    def piece_size(self, inputs: int) -> int:
        size = max(_PIECE_OF_A_SMALL_MODEL // self.info.relative_size, _SMALLEST_PIECE)
        if inputs <= size:  # JAX is then not loaded for an input that needs no search.
            return size
        from amrjax.runtime.devices import has_accelerator  # It loads JAX.

        return _PIECE_ON_AN_ACCELERATOR if has_accelerator() else size

    def featurise(self, example: Example) -> Features | None:
        """Returns an input's arrays, or None if it is blank. A long one raises `RecordError`."""
        features = self.info.featuriser.inputs(example)
        return None if len(features.get("source", ())) == 1 else features  # Only an end token.

    def answer(self, examples: Sequence[Example]) -> list[Result]:
        return self.answer_preprocessed(self.preprocess(examples))

    def preprocess(self, examples: Sequence[Example]) -> list[Example]:
        """Returns the examples in the form that the model sees."""
        return list(map(self.task.preprocessor, examples))

    def answer_preprocessed(self, examples: Sequence[Example]) -> list[Result]:
        """Returns a result for each example that has been preprocessed already."""
        results, requests = {}, {}
        for n, example in enumerate(examples):
            try:
                if features := self.featurise(example):
                    requests[n] = Request(example, features)
                else:
                    results[n] = self._result(example, [Hypothesis(self.placeholder, 0.0)])
            except RecordError as error:
                results[n] = self.failure(example, error.cause)
        beams = self.search([*requests.values()]) if requests else []
        results |= {n: self._result(examples[n], x) for n, x in zip(requests, beams, strict=True)}
        return [results[n] for n in range(len(examples))]

    def score(self, items: Iterable[Entry | InputError], outputs: ListInputs) -> list[float]:
        """Returns the log-probability of each given output, given its input."""
        pairs = map(self.info.featuriser.with_target, self.pair(items, outputs))
        return self.model.score(list(pairs))

    def pair(self, items: Iterable[Entry | InputError], outputs: ListInputs) -> list[Example]:
        """Returns the preprocessed inputs, each with one of the given outputs as its target."""
        entries = list(raise_first_error(items))
        if (count := len(outputs.texts)) != len(entries):
            cause = f"there are {count} sentences for {len(entries)} {self.input_name}"
            raise InputError(outputs.name, None, cause)
        examples = self.preprocess([*self._with_outputs([x.example for x in entries], outputs)])
        for entry, example, place in zip(entries, examples, outputs.texts, strict=True):
            try:
                self.info.featuriser.with_target(example)
            except RecordError as error:
                raise InputError(f"{entry.path} with {place}", None, error.cause) from None
        return examples

    def _with_outputs(self, examples: Sequence[Example], outputs: ListInputs) -> Iterator[Example]:
        for example, (place, given) in zip(examples, outputs.texts.items(), strict=True):
            text = " ".join(given.split())
            if fault := next(string_lines(f"{text}\n", place)).fault:
                raise InputError(place, None, fault)
            yield dataclasses.replace(example, target=text, tokens=tokenise(text))

    def _result(self, example: Example, beam: Sequence[Hypothesis]) -> Result:
        def with_all_warnings(x: Hypothesis) -> Hypothesis:
            cut = ("the output was cut at the length limit",) * x.truncated
            return dataclasses.replace(x, warnings=example.warnings + cut + x.warnings)

        return Result(example.id, example.source, [*map(with_all_warnings, beam[: self.nbest])])
