"""Finds the one-to-one map of variables under which two graphs share the most triples."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Float, Int

from amrjax.graphs.smatch.triples import Relation, Triples

SECONDS_PER_PAIR = 10.0
_MAX_EDGE_PAIRS = 200_000  # The solver would overrun its time limit in setting up a larger program.
# Without a time limit, these bound the solver's work, so that its result is the same everywhere.
_MAX_UNTIMED_EDGE_PAIRS, _MAX_UNTIMED_NODES = 2_000, 20
_ROUNDS = 10

VariableMap = dict[int, int]
_Weights = Float[np.ndarray, "first second"]
_ItemsOf = Callable[[Triples], Iterable[tuple[int, Hashable]]]


class Match(NamedTuple):
    """The best map that was found from one graph's variables to another's.

    Attributes:
        variables: The map. It leaves out variables that have no counterpart.
        shared: The number of triples that the graphs share under it.
        is_exact: Whether no map shares more. It is false only if the search reached its limit.
    """

    variables: VariableMap
    shared: int
    is_exact: bool


def best_match(first: Triples, second: Triples, seconds: float | None = SECONDS_PER_PAIR) -> Match:
    """Returns the map of variables with the most shared triples, by an integer program.

    If the program is not solved in `seconds`, the result is the best map found until then. With
    None, the limit is an amount of work, so the result does not depend on the processor's speed.
    """
    if not first.size or not second.size:
        return Match({}, 0, True)
    unary = _shared_items(first, second, _attribute_items)
    # Each shared relation counts half at either end, so the best assignment is an upper bound.
    optimistic = unary + _shared_items(first, second, _relation_ends) / 2
    variables = _assign(optimistic)
    bound = int(sum(optimistic[pair] for pair in variables.items()))
    variables = _improve(first, second, unary, variables)
    if (shared := count_shared(first, second, variables)) == bound:
        return Match(variables, shared, True)
    solved, is_exact = _solve(first, second, unary, seconds)
    best = max(variables, solved, key=lambda x: count_shared(first, second, x))
    return Match(best, count_shared(first, second, best), is_exact)


def count_shared(first: Triples, second: Triples, variables: VariableMap) -> int:
    """Returns the number of triples that two graphs share under a map of their variables."""
    to = variables.get
    mapped = Counter[tuple]((to(x), role, value) for x, role, value in first.attributes)
    mapped.update((to(parent), role, to(child)) for parent, role, child in first.relations)
    return (mapped & Counter[tuple](second.attributes + second.relations)).total()


def _attribute_items(triples: Triples) -> Iterable[tuple[int, Hashable]]:
    """Yields the triples that depend on one variable alone, which include self-loops."""
    yield from ((variable, (role, value)) for variable, role, value in triples.attributes)
    yield from ((x.parent, x.role) for x in triples.relations if x.parent == x.child)


def _relation_ends(triples: Triples) -> Iterable[tuple[int, Hashable]]:
    for parent, role, child in _between_two(triples).elements():
        yield from [(parent, (role, "out")), (child, (role, "in"))]


def _between_two(triples: Triples) -> Counter[Relation]:
    return Counter(x for x in triples.relations if x.parent != x.child)


def _shared_items(first: Triples, second: Triples, items_of: _ItemsOf) -> _Weights:
    """Returns, for each pair of variables, how many items the two have in common."""
    shared = np.zeros((_count_variables(first), _count_variables(second)))
    holders = defaultdict(list)
    for (variable, item), count in Counter(items_of(second)).items():
        holders[item].append((variable, count))
    for (variable, item), count in Counter(items_of(first)).items():
        for other, other_count in holders[item]:
            shared[variable, other] += min(count, other_count)
    return shared


def _count_variables(triples: Triples) -> int:
    return 1 + max(x.variable for x in triples.attributes)  # Every variable has a concept.


def _assign(weights: _Weights) -> VariableMap:
    rows, columns = scipy.optimize.linear_sum_assignment(weights, maximize=True)
    return dict(zip(rows.tolist(), columns.tolist(), strict=True))


def _improve(first: Triples, second: Triples, unary: _Weights, start: VariableMap) -> VariableMap:
    """Reassigns all variables, given their neighbours' counterparts, while that shares more."""
    children, parents = defaultdict(list), defaultdict(list)
    for parent, role, child in _between_two(second):
        children[parent, role].append(child)
        parents[child, role].append(parent)
    best = start
    for _ in range(_ROUNDS):
        weights = unary.copy()
        for parent, role, child in _between_two(first):
            weights[child, children[best.get(parent, -1), role]] += 1
            weights[parent, parents[best.get(child, -1), role]] += 1
        variables = _assign(weights)
        if count_shared(first, second, variables) <= count_shared(first, second, best):
            break
        best = variables
    return best


def _solve(
    first: Triples, second: Triples, unary: _Weights, seconds: float | None
) -> tuple[VariableMap, bool]:
    """Solves the integer program, and returns its best map and whether that is proven optimal.

    It has an unknown for each pair of variables, and one for each pair of relations with the same
    role. A pair of relations can be chosen only if both pairs of their ends are.
    """
    ours, theirs = _between_two(first), _between_two(second)
    by_role = defaultdict(list)
    for relation in theirs:
        by_role[relation.role].append(relation)
    limit = {"node_limit": _MAX_UNTIMED_NODES} if seconds is None else {"time_limit": seconds}
    most_pairs = _MAX_UNTIMED_EDGE_PAIRS if seconds is None else _MAX_EDGE_PAIRS
    if sum(len(by_role[x.role]) for x in ours) > most_pairs:
        return {}, False
    pairs = [(a, b) for a in ours for b in by_role[a.role]]
    index: Int[np.ndarray, "first second"] = np.arange(unary.size).reshape(unary.shape)
    # A relation has one counterpart at most, so all its pairs that need the same two ends share a
    # constraint. That is far tighter than a constraint for each pair.
    needs = defaultdict(list)
    for unknown, (a, b) in enumerate(pairs, unary.size):
        for ends in (index[a.parent, b.parent], index[a.child, b.child]):
            needs["first", a, ends].append(unknown)
            needs["second", b, ends].append(unknown)
    rows = [dict.fromkeys(line, 1) for line in (*index.tolist(), *index.T.tolist())]
    upper = [1] * len(rows) + [0] * len(needs)
    rows += [dict.fromkeys(unknowns, 1) | {key[-1]: -1} for key, unknowns in needs.items()]
    entries = [(value, n, column) for n, row in enumerate(rows) for column, value in row.items()]
    values, *places = zip(*entries, strict=True)
    gains = np.concatenate([unary.ravel(), [min(ours[a], theirs[b]) for a, b in pairs]])
    result = scipy.optimize.milp(
        -gains,
        integrality=np.ones(len(gains)),
        bounds=scipy.optimize.Bounds(0, 1),
        constraints=scipy.optimize.LinearConstraint(
            scipy.sparse.csr_array((values, np.array(places, np.int32))), ub=upper
        ),
        options={**limit, "mip_rel_gap": 0},
    )
    if result.x is None:
        return {}, False
    return {int(a): int(b) for a, b in np.argwhere(result.x[index] > 0.5)}, result.status == 0
