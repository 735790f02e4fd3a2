"""Decides how often an epoch has each training example, and how its copies differ."""

import dataclasses
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from amrjax.english.exchanging import exchange
from amrjax.english.tokens import tokenise
from amrjax.features.featuriser import Featuriser
from amrjax.features.views import random_view
from amrjax.graphs.content import names
from amrjax.graphs.example import Example


@dataclass(frozen=True)
class Mix:
    """The config keys under `data` that shape an epoch.

    Attributes:
        repeats: The starts of ids, each with the number of times that an epoch has such an example.
        copies: The factor by which all those numbers are multiplied.
        exchanged: The share of copies in which nouns, names and numbers are exchanged.
        silver: The starts of the ids of graphs that a parser made.
    """

    repeats: tuple[tuple[str, int], ...] = ()
    copies: int = 1
    exchanged: float = 0.0
    silver: tuple[str, ...] = ()

    def repeat_of(self, example: Example) -> tuple[str, int]:
        """Returns the first of `repeats` that applies to an example."""
        return next((x for x in self.repeats if example.id.startswith(x[0])), ("", 1))


class Copier:
    """Makes the copies of a shard's examples, which lend each other their names."""

    def __init__(self, mix: Mix, featuriser: Featuriser, examples: Sequence[Example]) -> None:
        self._mix, self._featuriser = mix, featuriser
        graphs = (x.graph for x in examples if x.graph and mix.exchanged)
        words = (word for x in graphs for name in names(x).values() for word in name.text.split())
        self._names = sorted({word for word in words if word.isalpha() and word.istitle()})

    def copies(self, example: Example) -> Iterator[Example]:
        """Yields an example's copies. They depend on the data alone, and not on the run's seed."""
        generator = random.Random(example.id + (example.target or example.source or ""))
        for _ in range(self._mix.copies * self._mix.repeat_of(example)[1]):
            is_exchanged = generator.random() < self._mix.exchanged
            copy = self._exchanged(example, generator) if is_exchanged else example
            yield random_view(copy, generator) if self._featuriser.spec.annotated else copy

    def _exchanged(self, example: Example, generator: random.Random) -> Example:
        assert example.graph is not None
        sentence = example.source or example.target or ""
        if not (pair := exchange(example.graph, sentence, self._names, generator)):
            return example
        graph, text = pair
        if example.source:
            return dataclasses.replace(example, graph=graph, source=text)
        new = Example(example.id, graph, target=text, tokens=tokenise(text))
        needs_links = self._featuriser.spec.needs_alignments
        return self._featuriser.vocabulary.aligner.align(new) if needs_links else new
