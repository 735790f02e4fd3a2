"""Stands in for the names whose letters a model lacks, and whose ASCII could not be restored.

`Łódź` is written `Lodz` and restored afterwards. But `Mỹ` would become `My`, and `Zoë` and `Zoé`
both `Zoe`. Such a name gets a spelling of its own, which no other word of the sentence has.
"""

import dataclasses
import itertools
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from amrjax.english.matching import fold
from amrjax.english.omissions import whole_word_pattern
from amrjax.english.word_lists import CLOSED_CLASS
from amrjax.graphs.content import names
from amrjax.graphs.graph import Graph


class StandIns(NamedTuple):
    """A graph with stand-ins, and the word of a name that each of them stands for."""

    graph: Graph
    originals: dict[str, str]

    @classmethod
    def of(cls, graph: Graph, respell: Callable[[str], str]) -> "StandIns":
        """Replaces the words that need it. `respell` returns a text as the model writes it."""
        parts = {node for name in names(graph).values() for node in name.nodes}
        uses, stand_ins = Counter(map(respell, set(graph.words()))), dict[str, str]()
        for label in sorted({graph.nodes[node] for node in parts}):
            spelling = respell(label)
            if spelling != label and (uses[spelling] > 1 or fold(spelling) in CLOSED_CLASS):
                longer = (spelling + "x" * n for n in itertools.count(2))
                stand_ins[label] = next(x for x in longer if x not in [*uses, *stand_ins.values()])
        nodes = (stand_ins.get(x, x) if n in parts else x for n, x in enumerate(graph.nodes))
        originals = {stand_in: label for label, stand_in in stand_ins.items()}
        return cls(dataclasses.replace(graph, nodes=tuple(nodes)), originals)

    def restored(self, text: str) -> str:
        """Returns a text with the names in place of their stand-ins, even at a sentence's start."""
        for stand_in, label in self.originals.items():
            pattern = re.compile(whole_word_pattern(stand_in).pattern, re.IGNORECASE)
            text = label.join(pattern.split(text))
        return text
