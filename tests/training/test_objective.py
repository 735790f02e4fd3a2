"""Loss terms and encoders that users register."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import amrjax
from amrjax.config.extensions import EXTENSIONS
from amrjax.training.objective import compute_losses
from tests.corpus import settings_of
from tests.models.systems import FULL, system


@pytest.fixture(autouse=True)
def _no_extension_is_left():
    yield
    EXTENSIONS.clear()


def losses_with(function, *flags):
    amrjax.register_loss("mine")(function)
    model = system(f"{FULL}:baseline")
    settings = settings_of(f"{FULL}:baseline", [f"--config.extensions.mine.{x}" for x in flags])
    predictions = jax.tree.map(jnp.asarray, model.predict(model.batch))
    return compute_losses(predictions, model.batch, settings)


def test_a_term_counts_real_tokens_alone_and_joins_the_total_by_its_weight():
    def constant(predictions, batch, value=1.0):
        return jnp.full(batch.target.shape, value)

    off, on = losses_with(constant), losses_with(constant, "weight=0.5", "value=3")
    assert "mine" not in off.terms and on.terms["mine"] == 3 * on.tokens
    assert on.total == pytest.approx(off.total + 1.5 * on.tokens)


def test_a_term_of_the_wrong_shape_is_named():
    with pytest.raises(amrjax.AmrjaxError, match="'mine' must return a value for each target"):
        losses_with(lambda predictions, batch: predictions.logits.sum(), "weight=1")


def test_an_encoder_gets_each_edge_from_parent_to_child():
    graphs = []

    @amrjax.register_encoder("watcher")
    class Watcher(nn.Module):
        def __call__(self, graph):
            graphs.append(graph)
            return graph.nodes

    model = system(FULL, "--config.model.graph_encoder=watcher", "--config.features.pieces=999")
    model.network.bind({"params": model.params}).encode(model.batch)
    # NULL, want, boy and go, of which want is the root and boy has two parents.
    assert np.argwhere(graphs[-1].adjacency[0]).tolist() == [[0, 1], [1, 2], [1, 3], [3, 2]]
    roles = graphs[-1].roles[0]
    assert (roles[1, 2] == roles[3, 2]).all() and (roles[1, 2] != roles[1, 3]).all()
    assert (roles.any(-1) == graphs[-1].adjacency[0]).all()
