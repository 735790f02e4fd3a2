import jax.numpy as jnp
import numpy as np

from amrjax.models.ops.step_kernel import StepKernel

RNG = np.random.default_rng(0)
ROWS = jnp.array(RNG.normal(size=(200, 256)))
GAINS = jnp.where(np.arange(256) < 3, 60.0, 1.0)  # As in T5's last norm.
INPUTS = GAINS * RNG.normal(size=(20, 256))


def error(kernel):
    return np.std(kernel.project(INPUTS) - INPUTS @ ROWS.T)


def test_smoothing_lowers_the_error_of_inputs_with_outliers():
    assert error(StepKernel.smoothed(ROWS, GAINS)) < error(StepKernel.of(ROWS, "int8")) / 2


def test_some_rows_of_a_smoothed_kernel_are_the_same_rows():
    kernel, chosen = StepKernel.smoothed(ROWS, GAINS), np.array([7, 3, 150])
    taken = kernel.take(chosen)
    np.testing.assert_allclose(taken.project(INPUTS), kernel.project(INPUTS)[:, chosen], 1e-5)
    np.testing.assert_allclose(taken.restored(), ROWS[chosen], atol=0.1)


def test_a_gain_or_a_column_of_zeros_does_no_harm():
    gains, rows = GAINS * (np.arange(256) != 5), ROWS * (np.arange(256) != 9)
    product = StepKernel.smoothed(rows, gains).project(inputs := INPUTS * (gains > 0))
    assert np.std(product - inputs @ rows.T) < 0.02 * np.std(inputs @ rows.T)
