import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from amrjax.models.ops.dropout import dropout, keep_mask


class Dropping(nn.Module):
    def __call__(self, x):
        return dropout(self, x, 0.25)


def test_it_keeps_the_mean_in_training_and_does_nothing_at_test_time():
    ones = jnp.ones((300, 300))
    dropped = Dropping().apply({}, ones, rngs={"dropout": jax.random.key(0)})
    np.testing.assert_allclose(np.unique(dropped), [0, 4 / 3])
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert (Dropping().apply({}, ones) == 1).all()


def test_masks_are_uncorrelated_between_keys_and_between_neighbours():
    keys = (jax.random.fold_in(jax.random.key(0), step) for step in (1, 2))
    a, b = (np.asarray(keep_mask(key, (512, 512), 0.3)) for key in keys)
    assert a.mean() == pytest.approx(0.7, abs=0.005)
    for other in (b, np.roll(a, 1, 0), np.roll(a, 1, 1)):
        assert abs(np.corrcoef(a.ravel(), other.ravel())[0, 1]) < 0.01
