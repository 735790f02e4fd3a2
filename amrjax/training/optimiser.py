"""Adam, and the schedules of its learning rate."""

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, ArrayLike, Float, Int

from amrjax.config.settings import Settings


def learning_rate(step: Int[ArrayLike, ""], settings: Settings) -> Float[Array, ""]:
    """Returns the learning rate of a step, counted from 1. Every schedule warms up linearly."""
    s, step = settings.optimiser, jnp.asarray(step, jnp.float32)
    warmup = max(s.warmup_steps, 1)
    rate = s.learning_rate * jnp.minimum(step / warmup, 1)
    if s.schedule == "noam":
        return rate * (settings.model.width * jnp.maximum(step, warmup)) ** -0.5
    if s.schedule == "linear":
        end = settings.train.steps + 1
        return rate * jnp.clip((end - step) / max(end - warmup, 1), 0, 1)
    return rate


def make_optimiser(settings: Settings) -> optax.GradientTransformation:
    """Returns AdamW with the run's schedule, gradient clipping and frozen weights."""
    s = settings.optimiser
    adam = optax.adamw(
        lambda done: learning_rate(done + 1, settings),
        s.beta1,
        s.beta2,
        eps=1e-9,
        weight_decay=s.weight_decay,
        mask=lambda params: jax.tree.map_with_path(
            lambda path, _: path[-1].key not in ("bias", "scale"), params
        ),
    )
    clip = optax.clip_by_global_norm(s.clip_norm) if s.clip_norm else optax.identity()
    if not s.freeze_pieces:
        return optax.chain(clip, adam)
    # XLA then leaves out the table's gradient, which nothing reads.
    return optax.partition(
        {"frozen": optax.set_to_zero(), "trained": optax.chain(clip, adam)},
        lambda params: {name: "frozen" if name == "pieces" else "trained" for name in params},
    )
