"""Changes to a step's log-probabilities that keep search from repeats, and lead it to names."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.models.spelling import Progress, Spellings, by_piece

Scores = Float[Array, "batch beam pieces"]


def repeats(
    written: Int[Array, "batch beam length"], position: Int[Array, ""], run: int, size: int
) -> Bool[Array, "batch beam size"]:
    """The pieces that would end, at this position, a run of `run` pieces that was there before."""
    places = jnp.arange(written.shape[-1])
    same = jnp.broadcast_to((places >= run - 1) & (places < position), written.shape)
    for back in range(1, min(run, len(places))):
        same &= jnp.roll(written, back, -1) == written[:, :, position - back, None]
    return by_piece(same, written, size) > 0


class Demands(NamedTuple):
    """Labels that a sentence should hold. Until it does, it owes each label's mark, in nats.

    The debt is lifted at a label's first piece, and comes back if the label is left unfinished. So
    a label is begun where that costs less than its mark. `joins` are pieces that go on with a word.
    """

    spellings: Spellings
    joins: Bool[Array, " pieces"]

    def debts(self, progress: Progress) -> Int[Array, "batch beam letters"]:
        return self.spellings.marks * ~self.spellings.written(progress)

    def steer(self, log_probs: Scores, allowed: Scores, progress: Progress) -> Scores:
        """`allowed` is `log_probs` without repeats, which a demanded label may make."""
        debts, spellings = self.debts(progress), self.spellings
        lifted = by_piece(debts, spellings.offered(progress), len(self.joins))
        returned = debts.sum(-1, keepdims=True, where=progress.matched > 0)
        just_paid = jnp.any(progress.ended & (progress.times == 1), -1, keepdims=True)
        allowed = jnp.where(just_paid & self.joins, -jnp.inf, allowed)
        return jnp.where(lifted > 0, log_probs + lifted, allowed) - returned
