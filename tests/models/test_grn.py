import jax
import jax.numpy as jnp
import numpy as np
import pytest

from amrjax.models.architecture import Architecture
from amrjax.models.grn import GraphRecurrentNetwork
from amrjax.models.interface import EncoderInput, Sizes
from tests.models.systems import assert_close


def states(embedded, edges, transitions):
    settings = Architecture(width=8, transitions=transitions, dtype="float32")
    grn = GraphRecurrentNetwork(settings, Sizes(pieces=0, roles=5))
    rows = jnp.array([[(*edge, 1, 1) for edge in edges]])
    inputs = EncoderInput(
        jnp.asarray(embedded)[None], jnp.ones((1, len(embedded)), bool), edges=rows
    )
    return np.asarray(jax.jit(grn.init_with_output)(jax.random.key(0), inputs)[0].states[0])


EMBEDDED = np.random.default_rng(0).normal(size=(7, 8)).astype(np.float32)


@pytest.mark.parametrize("transitions", [1, 2, 4])
def test_a_node_depends_on_just_the_nodes_within_reach(transitions):
    zigzag = [(n, n + 1, 2) if n % 2 else (n + 1, n, 3) for n in range(6)]
    changed = EMBEDDED.copy()
    changed[0] += 1
    differs = (states(EMBEDDED, zigzag, transitions) != states(changed, zigzag, transitions)).any(1)
    assert differs.tolist() == [node <= transitions for node in range(7)]


def test_renumbering_nodes_only_renumbers_the_states():
    edges = [(0, n, 2 + n % 3) for n in range(1, 7)] + [(3, 4, 2), (5, 0, 4), (6, 6, 3)]
    new = np.array([3, 0, 6, 1, 5, 2, 4])
    renumbered = [(new[a], new[b], role) for a, b, role in reversed(edges)]
    assert_close(states(EMBEDDED[np.argsort(new)], renumbered, 3)[new], states(EMBEDDED, edges, 3))
