"""The baseline's training step, and its cached, batched beam search."""

from collections.abc import Callable, Sequence

import jax
import torch
from jaxtyping import Float
from torch import Tensor

from amrjax.config.settings import Settings
from amrjax.decoding.search import LengthLimit, length_limit
from amrjax.features.batch import Features, Lengths, collate
from amrjax.features.pieces import END, NULL
from amrjax.models.network import Params
from benchmarks.baseline.backparsing import BackParsing
from benchmarks.baseline.dual2seq import Dual2seq
from benchmarks.baseline.parts import Tensors, tensors

Baseline = BackParsing | Dual2seq
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_ROWS = 32

if jax.default_backend() != {"cuda": "gpu", "cpu": "cpu"}[DEVICE]:
    raise RuntimeError("PyTorch and JAX would run on different devices: give --no-baseline")
if DEVICE == "cuda":
    torch.set_float32_matmul_precision("high")  # TF32, which is JAX's default.


def product(size: int, dtype: str) -> Callable[[], object]:
    """Returns a function that runs a large matmul and waits for its result."""
    x = torch.randn(size, size, dtype=getattr(torch, dtype), device=DEVICE)
    return lambda: (x @ x)[0, 0].item()


def peak_bytes() -> int | None:
    """Returns PyTorch's peak GPU memory, or None on a CPU."""
    return torch.cuda.max_memory_allocated() if DEVICE == "cuda" else None


def build(params: Params, settings: Settings) -> Baseline:
    """Returns the PyTorch model for these settings, with amrjax's weights."""
    kind = Dual2seq if "source" in settings.model.encoders else BackParsing
    return kind(jax.device_get(params), settings).to(DEVICE)


def _precision(model: Baseline) -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, model.settings.model.dtype == "bfloat16")


def trainer(model: Baseline) -> Callable[[Tensors], Float[Tensor, ""]]:
    """Returns a training step with dropout, gradient clipping and fused AdamW."""
    s = model.train().settings.optimiser
    adam = torch.optim.AdamW(
        model.parameters(), 1e-5, (s.beta1, s.beta2), 1e-9, s.weight_decay, fused=True
    )

    def update(batch: Tensors) -> Float[Tensor, ""]:
        with _precision(model):
            loss = model(batch)
        loss.backward()
        if s.clip_norm:
            torch.nn.utils.clip_grad_norm_(model.parameters(), s.clip_norm, foreach=True)
        adam.step()
        adam.zero_grad()
        return loss.detach()

    return update


@torch.inference_mode()
def search(
    model: Baseline, inputs: Sequence[Features], limit: LengthLimit = length_limit
) -> list[list[int]]:
    """Returns the subwords of each input's best hypothesis, decoded to its full length limit.

    Inputs are batched in order of that limit.
    """
    limits = [limit(Lengths.of(x), model.eval().settings.search) for x in inputs]
    order = sorted(range(len(inputs)), key=limits.__getitem__)
    hypotheses: dict[int, list[int]] = {}
    for start in range(0, len(order), _ROWS):
        members = order[start : start + _ROWS]
        batch = tensors(collate([inputs[index] for index in members]), DEVICE)
        with _precision(model):
            hypotheses.update(
                zip(members, _beam(model, batch, [limits[n] for n in members]), strict=True)
            )
    return [hypotheses[index] for index in range(len(inputs))]


def _beam(model: Baseline, batch: Tensors, limits: list[int]) -> list[list[int]]:
    """Runs beam search on one batch, and returns each row's best hypothesis at its limit."""
    rows, beam, best = len(limits), model.settings.search.beam, {}
    scores = torch.full((rows, beam), -torch.inf, device=DEVICE)
    scores[:, 0] = 0
    pieces = torch.zeros(rows * beam, 0, dtype=torch.long, device=DEVICE)
    offsets, steps = (
        beam * torch.arange(rows, device=DEVICE)[:, None],
        model.steps(batch, beam, max(limits)),
    )
    logits = next(steps)
    for length in range(1, max(limits) + 1):
        totals = scores[..., None] + logits.float().log_softmax(-1).unflatten(0, (rows, beam))
        for row in (row for row, limit in enumerate(limits) if limit == length):
            best[row] = pieces[row * beam + totals[row, :, END].argmax()].tolist()
        if length < max(limits):
            totals[..., : NULL + 1] = -torch.inf
            scores, indices = totals.flatten(1).topk(beam)
            parents = (offsets + indices // logits.shape[-1]).flatten()
            chosen = (indices % logits.shape[-1]).flatten()
            pieces = torch.cat([pieces[parents], chosen[:, None]], 1)
            logits = steps.send((parents, chosen))
    return [best[row] for row in range(rows)]
