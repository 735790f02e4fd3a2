"""The gradients that are written out, against those that JAX derives."""

import re

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from amrjax.models.ops.matmul import matmul, project_leading_rows
from amrjax.models.ops.recurrence import recurrent_scan
from amrjax.training.losses import word_loss
from tests.models.systems import assert_close


def drawn(*shapes):
    chance = np.random.default_rng(0)
    return [jnp.asarray(chance.normal(0, 0.5, shape), jnp.float32) for shape in shapes]


def assert_same(ours, plain, *arguments):
    def run(function):
        def total(arguments):
            return sum(jnp.sin(x).sum() for x in jax.tree.leaves(function(*arguments)))

        return jax.jit(jax.value_and_grad(total))(arguments)

    jax.tree.map(assert_close, run(ours), run(plain))


@pytest.mark.parametrize("batch", [(), (2, 3)])
@pytest.mark.parametrize("transposed", [False, True])
def test_matmul(batch, transposed):
    a, b = drawn((*batch, 4, 5), (*batch, *((6, 5) if transposed else (5, 6))))
    assert_same(
        lambda a, b: matmul(a, b, "float32", transposed),
        lambda a, b: a @ (b.mT if transposed else b),
        a,
        b,
    )


def test_bfloat16_multiplies_nothing_in_float32_on_the_way_back():
    gradient = jax.grad(lambda a, b: matmul(a, b, "bfloat16").sum(), (0, 1))
    text = jax.jit(gradient).lower(*drawn((4, 5), (5, 6))).as_text()
    products = [line for line in text.splitlines() if "dot_general" in line]
    assert len(products) >= 2 and all(line.count("xbf16>") == 2 for line in products)


@pytest.mark.parametrize("transposed", [False, True])
def test_compiling_widens_no_bfloat16_product(transposed):
    def widens(function, *arguments):
        text = jax.jit(function).lower(*arguments).compile().as_text()
        dots = re.findall(r" dot\(%(\S+), ", text)
        return not dots or any(f"%{operand} = f32" in text for operand in dots)

    a, b = drawn((256, 128), (192, 128) if transposed else (128, 192))
    if widens(lambda a, b: matmul(a, b, "bfloat16"), a, b.reshape(128, 192)):
        pytest.skip("this device does not show a bfloat16 product")
    gradient = jax.grad(lambda a, b: jnp.sin(matmul(a, b, "bfloat16", transposed)).sum(), (0, 1))
    assert not widens(gradient, a, b)


@pytest.mark.parametrize("shape", [(440, 512, 20), (440, 20, 512), (4, 32, 2), (3, 64, 1)])
def test_thin_bfloat16_products_have_the_right_gradients(shape):
    a, b = (jnp.round(x) for x in drawn(shape[:2], shape[1:]))  # Small integers are exact.
    weights = jnp.round(drawn(shape[::2])[0])
    gradient = jax.jit(jax.grad(lambda *xs: (weights * matmul(*xs, "bfloat16")).sum(), (0, 1)))
    np.testing.assert_equal(jax.device_get(gradient(a, b)), (weights @ b.T, a.T @ weights))


@pytest.mark.parametrize("count", [0, 5, 6, 11, 15, 20])
def test_the_first_rows_are_all_projected(count):
    assert_same(
        lambda x, kernel: project_leading_rows(x, kernel, "float32", jnp.array(count))[:count],
        lambda x, kernel: x[:count] @ kernel,
        *drawn((20, 3), (3, 4)),
    )


def test_recur_with_a_shared_matrix_and_one_for_each_row():
    def advance(times, bias, state, item):
        state = jnp.tanh(times("own", jnp.tanh(times("shared", state) + item)) + bias)
        return state, 2 * state

    def plain(matrices, bias, state, items):
        def step(state, item):
            return advance(lambda name, x: x @ matrices[name], bias, state, item)

        return jax.lax.scan(step, state, items)

    shared, own, *rest = drawn((4, 5), (3, 5, 4), (4,), (3, 2, 4), (6, 3, 2, 5))
    matrices = {"shared": shared, "own": own}
    assert_same(lambda *xs: recurrent_scan(advance, "float32", *xs), plain, matrices, *rest)


@pytest.mark.parametrize("smoothing", [0.0, 0.2])
def test_the_word_loss(smoothing):
    target = jnp.array([[3, 1, 0], [2, 4, 6]])

    def plain(logits):
        wanted = (optax.smooth_labels(jax.nn.one_hot(target, 7), x) for x in (smoothing, 0))
        return tuple(optax.softmax_cross_entropy(logits, x).sum(where=target > 0) for x in wanted)

    assert_same(lambda logits: word_loss(logits, target, smoothing), plain, *drawn((2, 3, 7)))
