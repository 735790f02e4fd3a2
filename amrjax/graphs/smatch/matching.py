"""Finds the one-to-one map of variables under which two graphs share the most triples."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from amrjax.graphs.smatch import local_search
from amrjax.graphs.smatch.integer_program import IntegerProgram
from amrjax.graphs.smatch.problem import Problem, VariableMap, assign, count_shared
from amrjax.graphs.smatch.triples import Triples

SECONDS_PER_PAIR = 10.0
_PAIRS_FOR_A_SECOND, _MOST_UNTIMED_PAIRS = 4_000, 2_000  # They limit `Problem.size` for the solver.


class Match(NamedTuple):
    """The best map that was found from one graph's variables to another's.

    Attributes:
        variables: The map. It leaves out variables that have no counterpart.
        shared: The number of triples that the graphs share under it.
        bound: No map shares more triples than this.
    """

    variables: VariableMap
    shared: int
    bound: int

    @property
    def is_exact(self) -> bool:
        """Whether the map is proven to be the best. It is false only if search met its limit."""
        return self.shared == self.bound


def best_match(
    first: Triples,
    second: Triples,
    seconds: float | None = SECONDS_PER_PAIR,
    starts: Sequence[VariableMap] = (),
) -> Match:
    """Returns the map of variables with the most shared triples.

    It tries ever slower methods until a map meets the upper bound: assignment, the relaxed integer
    program and its rounding, tabu search, and the whole program.

    Args:
        first: One graph's triples.
        second: The other's.
        seconds: After this time, the result is the best map so far. With None, the limit is an
            amount of work, so the result does not depend on the processor's speed.
        starts: Maps that the result must be at least as good as.
    """
    if not first.size or not second.size:
        return Match({}, 0, 0)
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    problem, best = Problem.of(first, second), Match({}, 0, min(first.size, second.size))

    def offer(variables: VariableMap, bound: float = math.inf) -> None:
        nonlocal best
        if (shared := count_shared(first, second, variables)) >= best.shared:
            best = best._replace(variables=variables, shared=shared)
        best = best._replace(bound=max(int(min(best.bound, bound)), best.shared))

    optimistic = problem.optimistic_gains()
    start, (rows, columns) = assign(optimistic), optimistic.shape
    offer(start, sum(optimistic[pair] for pair in start.items()))
    for given in starts:
        offer({a: b for a, b in given.items() if a < rows and b < columns})
    if not best.is_exact:
        offer(local_search.reassign(problem, best.variables, deadline))
    program = None if best.is_exact or not _fits(problem, deadline) else IntegerProgram(problem)
    if program:
        # Some time is kept for tabu search, in case the solver finds nothing.
        sooner = (time.monotonic() + 3 * deadline) / 4
        for chosen, bound in program.solutions_near_the_relaxed(sooner):
            offer(assign(chosen), bound)
            if best.is_exact:
                break
    if not best.is_exact:
        offer(local_search.tabu_search(problem, best.variables, best.bound, deadline))
    if program and not best.is_exact and _fits(problem, deadline):
        chosen, bound = program.solve(deadline)
        offer(assign(chosen), bound)
    return best


def _fits(problem: Problem, deadline: float) -> bool:
    """Returns whether to start the solver, which does not watch the clock while it sets up."""
    if deadline == math.inf:
        return problem.size <= _MOST_UNTIMED_PAIRS
    return problem.size < _PAIRS_FOR_A_SECOND * (deadline - time.monotonic())
