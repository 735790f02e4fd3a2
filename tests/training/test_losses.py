import jax
import jax.numpy as jnp
import numpy as np
import pytest

from amrjax.features.batch import Lengths, collate
from amrjax.training.losses import node_loss
from amrjax.training.objective import compute_losses
from amrjax.training.step import Trainer
from tests.models import twins
from tests.models.systems import FULL, assert_close, system


@pytest.mark.parametrize("criterion", ["cross_entropy", "squared_error"])
def test_the_sums_equal_the_equations_whatever_the_padding(criterion):
    model = system(FULL, f"--config.loss.node_criterion={criterion}")
    s, word, smoothed, node, edge, tokens = model.settings.loss, 0, 0, 0, 0, 0
    for features in model.features:
        twin = twins.read(model, features)
        for t, piece in enumerate(features["target"]):
            nodes, arcs = twins.gold_parse(features, t)
            wanted = np.full(twin.log_probs.shape[1], s.label_smoothing / twin.log_probs.shape[1])
            wanted[piece] += 1 - s.label_smoothing
            tokens += 1
            word -= twin.log_probs[t, piece]
            smoothed -= wanted @ twin.log_probs[t]
            if criterion == "cross_entropy":
                node -= nodes @ np.log(twin.attention[t])
            else:
                node += np.sum((nodes - twin.attention[t]) ** 2)
            for _, end, label in arcs:
                edge -= np.log(twin.arcs[t, end] * (twin.labels[t, end][label - 1] if label else 1))
    expected = (smoothed + s.node_weight * node + s.edge_weight * edge, word, node, edge, tokens)
    # `measure` is what validation calls, so this also shows that it has training's feedback.
    batch = collate(model.features, 8, Lengths(0, 30, 31, 0, 9))
    total, terms, count = Trainer(model.network, model.settings).measure(model.params, batch)
    assert_close((total, terms["word"], terms["node"], terms["edge"], count), expected)


@pytest.mark.parametrize("criterion", ["cross_entropy", "squared_error"])
def test_attention_on_the_gold_node_costs_nothing(criterion):
    """It would cost something if either side went through one more softmax."""
    gold = jnp.eye(4)[None]
    assert node_loss(gold, gold, jnp.ones((1, 4), bool), criterion) == pytest.approx(0, abs=1e-6)


def test_every_weight_gets_a_gradient():
    model = system(FULL)

    def loss(params):
        predictions = model.network.predict(params, model.batch)
        return compute_losses(predictions, model.batch, model.settings).total

    for path, gradient in jax.tree.leaves_with_path(jax.jit(jax.grad(loss))(model.params)):
        assert np.isfinite(gradient).all()
        assert path[-1].key == "bias" or "of_later" in str(path) or np.abs(gradient).max() > 1e-4, (
            path
        )
