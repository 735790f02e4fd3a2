"""Finds a T5 checkpoint in Hugging Face's layout, and reads all of it but its weights."""

import contextlib
import functools
import sys
from pathlib import Path
from typing import Literal

import pydantic
import safetensors

from amrjax.errors import InputError
from amrjax.features.t5 import Backbone, T5Pieces, T5Shape

_CONFIG, _PIECES, WEIGHTS = "config.json", "spiece.model", "model*.safetensors"


class _Config(pydantic.BaseModel):
    """The defaults are those of `transformers.T5Config`."""

    model_type: Literal["t5"]
    d_model: int
    num_heads: int
    d_kv: int
    d_ff: int
    num_layers: int
    num_decoder_layers: int | None = None
    feed_forward_proj: Literal["relu", "gated-gelu"] = "relu"
    tie_word_embeddings: bool = True
    scale_decoder_outputs: bool | None = None  # Since `transformers` 5.
    relative_attention_num_buckets: int = 32
    relative_attention_max_distance: int = 128
    layer_norm_epsilon: float = 1e-6


@functools.cache
def find_checkpoint(name: str) -> Path:
    """The folder of that name, or else the model's folder in Hugging Face's cache."""
    import huggingface_hub
    from huggingface_hub.utils import disable_progress_bars

    folder = Path(name)
    if not folder.is_dir():
        try:
            wanted = [_CONFIG, _PIECES, WEIGHTS]
            with contextlib.nullcontext() if sys.stderr.isatty() else disable_progress_bars():
                folder = Path(huggingface_hub.snapshot_download(name, allow_patterns=wanted))
        except (OSError, ValueError) as error:
            said = str(error).strip().partition("\n")[0]
            cause = f"model.pretrained is no folder, nor could it be downloaded ({said})"
            raise InputError(name, None, cause) from None
    if missing := [file for file in (_CONFIG, _PIECES, WEIGHTS) if not any(folder.glob(file))]:
        raise InputError(name, None, f"a T5 checkpoint needs {' and '.join(missing)}")
    return folder


def read_backbone(name: str) -> Backbone:
    folder = find_checkpoint(name)
    try:
        c = _Config.model_validate_json((folder / _CONFIG).read_text("utf-8-sig"))
    except pydantic.ValidationError as error:
        faults = "; ".join(" ".join([*map(str, x["loc"]), x["msg"]]) for x in error.errors()[:3])
        raise InputError(str(folder / _CONFIG), None, f"this is not T5's: {faults}") from None
    try:
        pieces = T5Pieces((folder / _PIECES).read_bytes())
    except RuntimeError:
        raise InputError(str(folder / _PIECES), None, "this is no SentencePiece model") from None
    scaled = c.tie_word_embeddings if c.scale_decoder_outputs is None else c.scale_decoder_outputs
    shape = T5Shape(
        width=c.d_model,
        heads=c.num_heads,
        head_width=c.d_kv,
        feed_forward=c.d_ff,
        layers=c.num_layers,
        decoder_layers=c.num_decoder_layers or c.num_layers,
        activation=c.feed_forward_proj,
        tied_output=scaled or "lm_head.weight" not in weight_files(folder),
        scaled_output=scaled,
        buckets=c.relative_attention_num_buckets,
        max_distance=c.relative_attention_max_distance,
        epsilon=c.layer_norm_epsilon,
    )
    return Backbone(pieces, shape)


def weight_files(folder: Path) -> dict[str, safetensors.safe_open]:
    """The open file that holds each array."""
    files: dict[str, safetensors.safe_open] = {}
    for path in sorted(folder.glob(WEIGHTS)):
        try:
            file = safetensors.safe_open(path, "numpy")
        except (OSError, safetensors.SafetensorError) as error:
            raise InputError(str(path), None, f"the weights are damaged ({error})") from None
        files |= dict.fromkeys(file.keys(), file)
    return files
