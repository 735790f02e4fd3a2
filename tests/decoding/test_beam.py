"""Search on a toy model, whose next piece depends on the whole prefix through its cache."""

import dataclasses
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import log_softmax

from amrjax.config.search import SearchSettings
from amrjax.decoding.beam import beam_search, best_continuations, length_penalty
from amrjax.decoding.constraints import NoRepeat, RequiredLabels
from amrjax.features.pieces import END, START
from amrjax.models.interface import Cache, Step

SIZE, STATES, WORDS, ROWS = 8, 101, (5, 6, 7), 20
TABLES = log_softmax(np.random.default_rng(0).normal(0, 1.5, (ROWS, STATES, SIZE)), -1)


def search(limits, settings, constraints=()):
    def step(cache, previous, position):
        states = (cache.beams * SIZE + previous) % STATES
        return Step(jnp.asarray(TABLES)[jnp.arange(ROWS)[:, None], states]), Cache(None, states)

    cache = Cache(None, jnp.zeros((ROWS, settings.beam), int))
    limits = jnp.broadcast_to(jnp.array(limits), ROWS)
    return jax.device_get(beam_search(step, cache, limits, 8, settings, constraints))


def next_log_probs(row, prefix):
    state = 0
    for piece in (START, *prefix):
        state = (state * SIZE + piece) % STATES
    return TABLES[row, state]


def log_prob(row, pieces):
    return sum(next_log_probs(row, pieces[:t])[piece] for t, piece in enumerate(pieces))


def trimmed(pieces):
    return tuple(pieces[: list(pieces).index(END) + 1].tolist())


@pytest.mark.parametrize("options", [{"alpha": 0}, {"alpha": 1}, {"alpha": 3}, {"penalty": "mean"}])
@pytest.mark.parametrize("stopping", ["heuristic", "bound"])
def test_a_beam_that_holds_everything_ranks_everything(options, stopping):
    settings = SearchSettings(beam=40, stopping=stopping, **options)
    found = search(4, settings)
    everything = [(*x, END) for n in range(4) for x in itertools.product(WORDS, repeat=n)]
    for row in range(ROWS):
        scores = {
            x: log_prob(row, x)
            / (len(x) if "penalty" in options else ((5 + len(x)) / 6) ** settings.alpha)
            for x in everything
        }
        assert trimmed(found.pieces[row, 0]) == max(scores, key=scores.get)
        assert found.scores[row] == pytest.approx(sorted(scores.values(), reverse=True), abs=1e-4)


@pytest.mark.parametrize("options", [{"alpha": 2}, {"penalty": "mean"}])
def test_the_bound_stops_no_search_that_could_still_improve(options):
    """It is compared with a search that runs on until every hypothesis has ended."""
    settings = SearchSettings(beam=3, stopping="bound", **options)
    bounded, heuristic = (
        search(8, settings),
        search(8, dataclasses.replace(settings, stopping="heuristic")),
    )
    for row in range(ROWS):
        assert bounded.scores[row] == pytest.approx(search_to_the_limit(row, settings), abs=1e-4)
    assert (bounded.scores >= heuristic.scores - 1e-4).all()
    assert (bounded.scores > heuristic.scores + 0.1).any()


def search_to_the_limit(row, settings, limit=8):
    live, finished = [()], []
    for length in range(1, limit + 1):
        choices = (END, *WORDS) if length < limit else (END,)
        longer = [(*prefix, piece) for prefix in live for piece in choices]
        best = sorted(longer, key=lambda x: -log_prob(row, x))[: settings.beam]
        divisor = float(length_penalty(jnp.array(length), settings))
        finished += [log_prob(row, x) / divisor for x in best if x[-1] == END]
        live = [x for x in best if x[-1] != END]
    return sorted(finished, reverse=True)[: settings.beam]


def test_beam_1_is_greedy():
    found = search(8, SearchSettings(beam=1))
    for row in range(ROWS):
        greedy = ()
        while END not in greedy:
            choices = (END, *WORDS) if len(greedy) < 7 else (END,)
            greedy += (max(choices, key=next_log_probs(row, greedy).__getitem__),)
        assert trimmed(found.pieces[row, 0]) == greedy


def test_each_row_keeps_to_its_own_limit_whatever_its_neighbours_have():
    settings, limits = SearchSettings(beam=3, alpha=5), [2, 8] * (ROWS // 2)
    mixed, short = search(limits, settings), search(2, settings)
    np.testing.assert_array_equal(mixed.pieces[::2], short.pieces[::2])
    assert max(len(trimmed(pieces)) for pieces in mixed.pieces[1::2, 0]) > 2


def test_the_power_takes_in_the_whole_fraction():
    assert length_penalty(jnp.array(13), SearchSettings(alpha=2)) == pytest.approx(9)


@pytest.mark.parametrize("size", [5, 64, 1_000])
def test_the_best_continuations_are_those_of_a_full_sort(size):
    totals = np.random.default_rng(0).normal(size=(7, 5, size)).astype(np.float32)
    totals[0, 2, -5:] += 9  # All in one block, which is the last.
    scores, parents, pieces = best_continuations(jnp.asarray(totals))
    np.testing.assert_array_equal(scores, -np.sort(-totals.reshape(7, -1))[:, :5])
    np.testing.assert_array_equal(scores, totals[np.arange(7)[:, None], parents, pieces])


@pytest.mark.parametrize("run", [1, 2])
def test_no_run_of_pieces_is_written_twice(run):
    def repeats(*constraints):
        for pieces in map(
            trimmed, search(8, SearchSettings(beam=3, alpha=5), constraints).pieces[:, 0]
        ):
            runs = [pieces[start : start + run] for start in range(len(pieces) - run + 1)]
            yield len(set(runs)) < len(runs)

    assert any(repeats())
    assert not any(repeats(NoRepeat(run)))


def test_a_required_label_is_written_and_scored_as_any_other():
    table = np.broadcast_to([[7, 3, 1, 100], [7, 0, 0, 0], [5, 0, 0, 0]], (ROWS, 3, 4))
    required = RequiredLabels(table, jnp.zeros(SIZE, bool))
    found = search(8, SearchSettings(beam=3, alpha=0), [required])
    for row, pieces in enumerate(map(trimmed, found.pieces[:, 0])):
        assert "775" in "".join(map(str, pieces))
        assert found.scores[row, 0] == pytest.approx(log_prob(row, pieces), abs=1e-3)
