"""Adam, and the schedules of its learning rate."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, ArrayLike, Float, Int

from amrjax.config.settings import Settings


class Schedule(NamedTuple):
    """A schedule's numbers. They are arguments of the step, so that runs share its program."""

    peak: float
    warmup_steps: int
    steps: int

    @classmethod
    def of(cls, settings: Settings) -> "Schedule":
        """Returns a run's own."""
        s = settings.optimiser
        return cls(s.learning_rate, max(s.warmup_steps, 1), settings.train.steps)


def learning_rate(
    step: Int[ArrayLike, ""], settings: Settings, schedule: Schedule | None = None
) -> Float[Array, ""]:
    """Returns the learning rate of a step, counted from 1. Every schedule warms up linearly."""
    (peak, warmup, steps), kind = schedule or Schedule.of(settings), settings.optimiser.schedule
    step = jnp.asarray(step, jnp.float32)
    rate = peak * jnp.minimum(step / warmup, 1)
    if kind == "noam":
        return rate * (settings.model.width * jnp.maximum(step, warmup)) ** -0.5
    if kind == "linear":
        return rate * jnp.clip((steps + 1 - step) / jnp.maximum(steps + 1 - warmup, 1), 0, 1)
    return rate


def make_optimiser(
    settings: Settings, schedule: Schedule | None = None
) -> optax.GradientTransformation:
    """Returns AdamW with the run's schedule, gradient clipping and frozen weights."""
    s = settings.optimiser
    adam = optax.adamw(
        lambda done: learning_rate(done + 1, settings, schedule),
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
