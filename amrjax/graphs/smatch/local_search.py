"""Finds a good map of variables quickly, with no proof that it is the best."""

import time
from collections import Counter, defaultdict

import numpy as np
from jaxtyping import Float, Int

from amrjax.graphs.smatch.problem import Problem, VariableMap, assign, count_shared
from amrjax.graphs.smatch.triples import Relation

_ROUNDS = 10
_STEPS_FOR_A_VARIABLE = 40
_MOST_WORK = 400_000_000  # A step weighs every pair of variables.
_Neighbours = defaultdict[int, list[tuple[tuple[str, bool], int, int]]]


def reassign(problem: Problem, start: VariableMap, deadline: float) -> VariableMap:
    """Reassigns all variables, given their neighbours' counterparts, while that shares more."""
    state, best = _Permutation(problem, start), start
    shared = count_shared(problem.first, problem.second, best)
    rows, columns = problem.unary.shape
    for _ in range(_ROUNDS):
        variables = assign(state.gains[:rows, :columns])
        if (count := count_shared(problem.first, problem.second, variables)) <= shared:
            break
        state, best, shared = _Permutation(problem, variables), variables, count
        if time.monotonic() > deadline:
            break
    return best


def tabu_search(problem: Problem, start: VariableMap, bound: int, deadline: float) -> VariableMap:
    """Swaps the counterparts of two variables at a time, as Smatch's usual hill climbing does.

    It goes on past a local optimum, and may not undo a recent swap (Taillard, 1991).
    """
    state, chance = _Permutation(problem, start), np.random.default_rng(0)
    best, size = start, len(state.to)
    shared = most = count_shared(problem.first, problem.second, start)
    barred_until = np.zeros((size, size), np.int32)
    tie_breaks = chance.random((size, size), np.float32) / 2
    for step in range(min(_STEPS_FOR_A_VARIABLE * size, _MOST_WORK // size**2)):
        if most >= bound or time.monotonic() > deadline:
            break
        changes, is_barred = state.changes(), barred_until[:, state.to] > step
        is_allowed = ~(is_barred | is_barred.T) | (changes > most - shared)
        np.fill_diagonal(is_allowed, False)
        merits = np.where(is_allowed, changes + tie_breaks[chance.permutation(size)], -np.inf)
        a, b = divmod(int(merits.argmax()), size)
        if not is_allowed[a, b]:
            continue
        barred_until[[a, b], state.to[[a, b]]] = step + chance.integers(size // 4, size + 1, 2)
        state.swap(a, b)
        if (shared := shared + int(changes[a, b])) > most:
            best, most = state.variables(), shared
    return best


class _Permutation:
    """A map in which dummy variables give each variable a counterpart.

    Attributes:
        to: Each variable's counterpart.
        gains: What each variable would share with each counterpart, if no other one moved.
    """

    def __init__(self, problem: Problem, variables: VariableMap) -> None:
        self._shape, size = problem.unary.shape, max(problem.unary.shape)
        self._ours, self._theirs = _neighbours(problem.ours), _neighbours(problem.theirs)
        self._pairs, self._relations = _by_ends(problem.ours), _by_ends(problem.theirs)
        spare = iter(sorted(set(range(size)) - set(variables.values())))
        self.to: Int[np.ndarray, " size"] = np.array(
            [variables[n] if n in variables else next(spare) for n in range(size)]
        )
        self.gains: Float[np.ndarray, "size size"] = np.zeros((size, size), np.float32)
        self.gains[: self._shape[0], : self._shape[1]] = problem.unary
        # `gains` cannot tell what two neighbours share between them when both move.
        self._between: Float[np.ndarray, "size size"] = np.zeros((size, size), np.float32)
        for variable in range(size):
            self._count(variable, 1)

    def variables(self) -> VariableMap:
        """Returns the map without its dummies."""
        rows, columns = self._shape
        return {a: b for a, b in enumerate(self.to[:rows].tolist()) if b < columns}

    def changes(self) -> Float[np.ndarray, "size size"]:
        """Returns how many more triples would be shared after each swap."""
        taking = self.gains[:, self.to]
        taking = taking - taking.diagonal()[:, None]
        return taking + taking.T + self._between

    def swap(self, a: int, b: int) -> None:
        """Exchanges two variables' counterparts."""
        self._count(a, -1)
        self._count(b, -1)
        self.to[[a, b]] = self.to[[b, a]]
        self._count(a, 1)
        self._count(b, 1)

    def _count(self, variable: int, sign: int) -> None:
        """Adds or removes what a variable's counterpart lets its neighbours share."""
        counterpart = int(self.to[variable])
        for kind, neighbour, count in self._ours[variable]:
            for other_kind, other, other_count in self._theirs[counterpart]:
                if kind == other_kind:
                    self.gains[neighbour, other] += sign * min(count, other_count)
            if sign > 0:
                ends = counterpart, int(self.to[neighbour])
                own = self._pairs[variable, neighbour]
                either_way = (self._relations.get(x) for x in (ends, ends[::-1]))
                shared = sum((own & x).total() for x in either_way if x)
                self._between[variable, neighbour] = self._between[neighbour, variable] = shared


def _neighbours(relations: Counter[Relation]) -> _Neighbours:
    """Returns each variable's relations: the role with its direction, the other end, the count."""
    neighbours: _Neighbours = defaultdict(list)
    for (parent, role, child), count in relations.items():
        neighbours[parent].append(((role, True), child, count))
        neighbours[child].append(((role, False), parent, count))
    return neighbours


def _by_ends(relations: Counter[Relation]) -> dict[tuple[int, int], Counter[tuple[str, bool]]]:
    by_ends = defaultdict[tuple[int, int], Counter[tuple[str, bool]]](Counter)
    for variable, own in _neighbours(relations).items():
        for kind, neighbour, count in own:
            by_ends[variable, neighbour][kind] = count
    return by_ends
