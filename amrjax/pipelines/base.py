"""The steps that all pipelines share: check every input, answer in chunks, and mark failures."""

import abc
import dataclasses
import itertools
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from amrjax.decoding.results import Hypothesis
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs
from amrjax.graphs.example import Example
from amrjax.pipelines.results import Result
from amrjax.runtime.errors import InputError, UnusableInput
from amrjax.runtime.progress import part_of
from amrjax.runtime.spool import Spool

log = logging.getLogger(__name__)
Item = Entry | InputError


class Pipeline(abc.ABC):
    """Turns inputs into results: one for each input, in order.

    Attributes:
        input_name: What messages call a Python list of its inputs.
        placeholder: The output that holds the place of an input without an answer.
        chunk_size: This many inputs are answered together, which bounds memory.
    """

    input_name: ClassVar[str] = "sentences"
    placeholder: ClassVar[str] = ""
    chunk_size: ClassVar[int] = 1_024

    def read(self, inputs: Inputs) -> Iterable[Entry | InputError]:
        """Reads a file or a list, and gives an entry or an error for each input."""
        return inputs.sentences().items

    @abc.abstractmethod
    def answer(self, examples: Sequence[Example]) -> list[Result]:
        """Returns a result for each example, and logs nothing."""

    def run(self, items: Iterable[Entry | InputError], skip: bool = False) -> Iterator[Result]:
        """Yields a result for each item that `read` gave, and logs its warnings.

        An input that cannot be handled gets a result with an `error`. A malformed graph raises
        `InputError` before anything is answered, unless `skip` asks for such a result too.
        """
        checked = Spool(items if skip else map(unless_malformed, items))
        numbered = enumerate(checked)
        for start in range(0, len(checked), self.chunk_size):
            chunk = list(itertools.islice(numbered, self.chunk_size))
            with part_of(len(checked), done=start):
                answers = self.answer(examples_of(item for _, item in chunk))
            yield from self.completed(chunk, answers)

    def completed(
        self, items: Sequence[tuple[int, Item]], answers: Iterable[Result]
    ) -> Iterator[Result]:
        """Yields a result for each item, given its position from 0, and logs its warnings.

        `answers` are those for `examples_of` the items.
        """
        rest = iter(answers)
        for position, item in items:
            result = (
                next(rest)
                if isinstance(item, Entry)
                else self.failure(Example(item.id), item.cause)
            )
            yield _reported(result, item, position + 1)

    def piece_size(self, inputs: int) -> int:
        """Returns how many of a job's inputs to answer at once, so that a kill loses little."""
        return self.chunk_size

    def failure(self, example: Example, cause: str) -> Result:
        """Returns the result for an input that cannot be handled."""
        placeholder = Hypothesis(self.placeholder, -math.inf, warnings=(cause,))
        return Result(example.id, example.source, [placeholder], error=cause)


def examples_of(items: Iterable[Item]) -> list[Example]:
    """Returns the examples of the items that could be read."""
    return [item.example for item in items if isinstance(item, Entry)]


def unless_malformed(item: Item) -> Item:
    """Raises the error of a malformed graph, and returns any other item."""
    if isinstance(item, InputError) and not isinstance(item, UnusableInput):
        raise item
    return item


def _reported(result: Result, item: Entry | InputError, position: int) -> Result:
    """Logs a result's error or warnings with their file and line, and completes the result."""
    result = dataclasses.replace(result, id=result.id or str(position))
    if result.error:
        log.warning("%s", error := InputError(item.path, item.line, result.error))
        return dataclasses.replace(result, error=str(error))
    for warning in result.best.warnings:
        log.warning("%s:%s: warning: %s", item.path, item.line, warning)
    return result
