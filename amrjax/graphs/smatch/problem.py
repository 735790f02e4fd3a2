"""Smatch as an assignment problem: what each pair of variables, and of relations, would share."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Float, Int

from amrjax.graphs.smatch.triples import Relation, Triples

VariableMap = dict[int, int]
Gains = Float[np.ndarray, "first second"]
"""The triples that mapping each variable of the first graph to each of the second would gain."""


class RelationPairs(NamedTuple):
    """The pairs of relations that a map could share.

    Attributes:
        ours: Each pair's relation in the first graph, by its position.
        theirs: Its relation in the second.
        ends: Its pair of parents and its pair of children, as positions in the flattened `Gains`.
        weights: The triples that it is worth, which is over 1 if unlabelled relations repeat.
    """

    ours: Int[np.ndarray, " pairs"]
    theirs: Int[np.ndarray, " pairs"]
    ends: Int[np.ndarray, "2 pairs"]
    weights: Int[np.ndarray, " pairs"]


@dataclasses.dataclass(frozen=True)
class Problem:
    """Two graphs to be matched.

    Attributes:
        first: One graph's triples.
        second: The other's.
        unary: The gains from the triples that depend on one variable alone, with self-loops.
        ours: The first graph's relations between two variables.
        theirs: The second's.
    """

    first: Triples
    second: Triples
    unary: Gains
    ours: Counter[Relation]
    theirs: Counter[Relation]

    @classmethod
    def of(cls, first: Triples, second: Triples) -> "Problem":
        """Returns the problem for two graphs, neither of which is empty."""
        unary = _shared_items(first, second, _attribute_items)
        return cls(first, second, unary, _between_two(first), _between_two(second))

    @property
    def size(self) -> int:
        """The number of pairs of relations that have the same role."""
        counts = Counter(x.role for x in self.theirs)
        return sum(counts[x.role] for x in self.ours)

    def relation_pairs(self) -> RelationPairs:
        """Returns every pair of relations that have the same role."""
        roles = {x.role: n for n, x in enumerate(self.ours | self.theirs)}
        a, b = (
            np.array([(roles[x.role], x.parent, x.child, own[x]) for x in own], int).reshape(-1, 4)
            for own in (self.ours, self.theirs)
        )
        ours, theirs = np.nonzero(a[:, :1] == b[:, 0])
        ends = a[ours, 1:3] * self.unary.shape[1] + b[theirs, 1:3]
        return RelationPairs(ours, theirs, ends.T, np.minimum(a[ours, 3], b[theirs, 3]))

    def optimistic_gains(self) -> Gains:
        """Counts half of each relation at either end, so the best assignment is an upper bound."""
        return self.unary + _shared_items(self.first, self.second, _relation_ends) / 2


def assign(gains: Gains) -> VariableMap:
    """Returns the one-to-one map with the greatest sum of gains."""
    rows, columns = scipy.optimize.linear_sum_assignment(gains, maximize=True)
    return dict(zip(rows.tolist(), columns.tolist(), strict=True))


def count_shared(first: Triples, second: Triples, variables: VariableMap) -> int:
    """Returns the number of triples that two graphs share under a map of their variables."""
    to = variables.get
    mapped = Counter[tuple]((to(x), role, value) for x, role, value in first.attributes)
    mapped.update((to(parent), role, to(child)) for parent, role, child in first.relations)
    return (mapped & Counter[tuple](second.attributes + second.relations)).total()


def _attribute_items(triples: Triples) -> Iterable[tuple[int, Hashable]]:
    yield from ((variable, (role, value)) for variable, role, value in triples.attributes)
    yield from ((x.parent, x.role) for x in triples.relations if x.parent == x.child)


def _relation_ends(triples: Triples) -> Iterable[tuple[int, Hashable]]:
    for parent, role, child in _between_two(triples).elements():
        yield from [(parent, (role, "out")), (child, (role, "in"))]


def _between_two(triples: Triples) -> Counter[Relation]:
    return Counter(x for x in triples.relations if x.parent != x.child)


def _shared_items(
    first: Triples, second: Triples, items_of: Callable[[Triples], Iterable[tuple[int, Hashable]]]
) -> Gains:
    """Returns, for each pair of variables, how many items the two have in common."""

    def holders(triples: Triples) -> dict[Hashable, Counter[int]]:
        by_item = defaultdict[Hashable, Counter[int]](Counter)
        for variable, item in items_of(triples):
            by_item[item][variable] += 1
        return by_item

    # Every variable has a concept, and so an attribute.
    shared = np.zeros([1 + max(x.variable for x in own.attributes) for own in (first, second)])
    ours, theirs = holders(first), holders(second)
    for rows, columns in ((ours[item], theirs[item]) for item in ours if item in theirs):
        shared[np.ix_([*rows], [*columns])] += np.minimum.outer(
            [*rows.values()], [*columns.values()]
        )
    return shared
