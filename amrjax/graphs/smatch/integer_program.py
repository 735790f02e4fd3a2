"""Finds the best map of variables, or at least an upper bound, with an integer program."""

import math
import time
from collections.abc import Iterator

import numpy as np
import scipy
from jaxtyping import Float, Int

from amrjax.graphs.smatch.problem import Gains, Problem

_MOST_UNTIMED_NODES = 20  # Without a deadline, this bounds the work on any processor alike.
_TOLERANCE = 1e-4


class IntegerProgram:
    """A program with an unknown for each pair of variables, and of relations with the same role.

    A pair of relations can be chosen only if both pairs of their ends are. A pair of variables that
    could share nothing has no unknown.
    """

    def __init__(self, problem: Problem) -> None:
        self._shape, (ours, theirs, ends, weights) = problem.unary.shape, problem.relation_pairs()
        self._useful = useful = np.union1d(np.flatnonzero(problem.unary), ends)
        self._gains = np.concatenate([problem.unary.ravel()[useful], weights])
        one_to_one = [_indicators(x) for x in np.unravel_index(useful, self._shape)]
        blocks, once = [[x, None] for x in one_to_one], sum(x.shape[0] for x in one_to_one)
        identity = scipy.sparse.eye_array(len(useful), format="csr")
        # A relation has one counterpart at most, so all its pairs that need the same two ends share
        # a constraint. That is far tighter than a constraint for each pair.
        for relations in (ours, theirs):
            for unknowns in np.searchsorted(useful, ends):
                needs = relations * len(useful) + unknowns
                blocks.append([-identity[np.unique(needs) % len(useful)], _indicators(needs)])
        matrix = scipy.sparse.block_array(blocks, format="csc")
        self._constraint = scipy.optimize.LinearConstraint(
            matrix, ub=np.arange(matrix.shape[0]) < once
        )

    def solutions_near_the_relaxed(self, deadline: float) -> Iterator[tuple[Gains, float]]:
        """Yields two quick solutions: how far each pair of variables is chosen, and a bound.

        The first may choose fractions, and its value is seldom above the optimum. The second is
        the best whole one that keeps the relations which the first chose wholly.
        """
        if not (relaxed := self._run(deadline, is_integral=False)).success:
            return
        yield self._choices(relaxed), _floor(-relaxed.fun)
        kept = (relaxed.x > 1 - _TOLERANCE) & (np.arange(len(self._gains)) >= len(self._useful))
        yield self._choices(self._run(deadline, True, kept.astype(float))), math.inf

    def solve(self, deadline: float) -> tuple[Gains, float]:
        """Returns the pairs of the best map that is found in time, and an upper bound."""
        result = self._run(deadline, is_integral=True)
        bound = math.inf if result.x is None else _floor(-result.mip_dual_bound)
        return self._choices(result), bound

    def _run(
        self, deadline: float, is_integral: bool, lower: Float[np.ndarray, " unknowns"] | int = 0
    ) -> scipy.optimize.OptimizeResult:
        timed = {"time_limit": max(deadline - time.monotonic(), 0)}
        limit = {"node_limit": _MOST_UNTIMED_NODES} if deadline == math.inf else timed
        return scipy.optimize.milp(
            -self._gains,
            integrality=int(is_integral),
            bounds=scipy.optimize.Bounds(lower, 1),
            constraints=self._constraint,
            options={"mip_rel_gap": 0, **limit},
        )

    def _choices(self, result: scipy.optimize.OptimizeResult) -> Gains:
        chosen = np.zeros(self._shape)
        chosen.flat[self._useful] = 0 if result.x is None else result.x[: len(self._useful)]
        return chosen


def _floor(bound: float) -> float:
    return np.floor(bound + _TOLERANCE)


def _indicators(keys: Int[np.ndarray, " columns"]) -> scipy.sparse.csr_array:
    """Returns a matrix with a row for each distinct key, in order, with 1 in its columns."""
    distinct, rows = np.unique(keys, return_inverse=True)
    places = rows.astype(np.int32), np.arange(len(keys), dtype=np.int32)
    return scipy.sparse.csr_array((np.ones(len(keys)), places), (len(distinct), len(keys)))
