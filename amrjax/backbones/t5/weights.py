"""Loads a Hugging Face T5 checkpoint's weights, renamed and reshaped for our Flax modules."""

import hashlib
from collections.abc import Mapping

import numpy as np
from jaxtyping import Float

from amrjax.backbones.t5.checkpoint import T5Shape, find_checkpoint, weight_files
from amrjax.backbones.t5.tokeniser import T5Pieces
from amrjax.runtime.errors import InputError

_Weights = Float[np.ndarray, "..."]
_PROJECTIONS = {"query": "q", "key": "k", "value": "v", "output": "o"}


def read_t5_weights(name: str, shape: T5Shape, pieces: T5Pieces) -> dict[str, _Weights]:
    """Returns a checkpoint's weights, under keys such as `decoder/norm/scale`."""
    files = weight_files(find_checkpoint(name))

    def read(theirs: str) -> _Weights:
        if (full := f"{theirs}.weight") not in files:
            raise InputError(name, None, f"its weights have no {full}")
        return files[full].get_tensor(full).astype(np.float32)

    def read_by_piece(theirs: str) -> _Weights:
        if len(table := read(theirs)) <= max(pieces.embedding_rows):
            raise InputError(name, None, f"{theirs}.weight has fewer rows than there are pieces")
        return table[pieces.embedding_rows]

    flat = {"pieces/table": read_by_piece("shared")}
    if not shape.tied_output:
        flat["decoder/output/kernel"] = read_by_piece("lm_head").T
    for ours, theirs, layers in [
        ("graph_encoder", "encoder", shape.layers),
        ("decoder", "decoder", shape.decoder_layers),
    ]:
        flat[f"{ours}/norm/scale"] = read(f"{theirs}.final_layer_norm")
        first = f"{theirs}.block.0.layer.0.SelfAttention"
        flat[f"{ours}/positions/table"] = read(f"{first}.relative_attention_bias")
        for part, source in layer_names(theirs == "decoder", shape).items():
            arrays = [read(f"{theirs}.block.{n}.layer.{source}").T for n in range(layers)]
            flat[f"{ours}/layers/{part}"] = np.stack(arrays)
    return flat


def checksum(weights: Mapping[str, _Weights]) -> str:
    """Returns a SHA-256 of the weights' names and values, whichever files they were stored in."""
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(weights[name], "<f4").data)
    return digest.hexdigest()


def layer_names(is_decoder: bool, shape: T5Shape) -> dict[str, str]:
    """Returns Hugging Face's name for each weight of one of our layers."""
    attentions = [("norm", "attention", "SelfAttention")]
    if is_decoder:
        attentions = [
            ("self_norm", "self_attention", "SelfAttention"),
            ("cross_norm_0", "cross_attention_0", "EncDecAttention"),
        ]
    names, last = {}, len(attentions)
    for n, (norm, ours, theirs) in enumerate(attentions):
        names[f"{norm}/scale"] = f"{n}.layer_norm"
        names |= {f"{ours}/{a}/kernel": f"{n}.{theirs}.{b}" for a, b in _PROJECTIONS.items()}
    maps = {"hidden": "wi"} if shape.activation == "relu" else {"hidden": "wi_1", "gate": "wi_0"}
    for ours, theirs in (maps | {"output": "wo"}).items():
        names[f"feed_forward/{ours}/kernel"] = f"{last}.DenseReluDense.{theirs}"
    return names | {"feed_forward/norm/scale": f"{last}.layer_norm"}
