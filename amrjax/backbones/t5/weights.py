"""Loads T5's weights under our names and in our layout."""

import logging

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Float

from amrjax.backbones.t5.checkpoint import T5Shape, find_checkpoint, weight_files
from amrjax.backbones.t5.tokeniser import T5Pieces
from amrjax.models.network import Network, Params
from amrjax.runtime.errors import InputError

log = logging.getLogger(__name__)
_Weights = Float[np.ndarray, "..."]
_PROJECTIONS = {"query": "q", "key": "k", "value": "v", "output": "o"}


def load_t5_params(network: Network, shape: T5Shape, pieces: T5Pieces, seed: int) -> Params:
    """Returns the network's starting weights, with all that T5 has taken from its checkpoint.

    The other weights are initialised so that the network's logits are still T5's.
    """
    name, key = network.settings.pretrained, jax.random.key(seed)
    log.info("Starting from the weights of %s", name)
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
        for part, source in _layer_names(theirs == "decoder", shape).items():
            arrays = [read(f"{theirs}.block.{n}.layer.{source}").T for n in range(layers)]
            flat[f"{ours}/layers/{part}"] = np.stack(arrays)
    needed = flatten_dict(jax.eval_shape(network.initial_params, key), sep="/")
    if wrong := [x for x in flat if flat[x].shape != needed[x].shape]:
        raise InputError(name, None, f"its weights do not fit its config.json, at {wrong[0]}")

    @jax.jit
    def new_weights() -> dict[str, _Weights]:
        fresh = flatten_dict(network.initial_params(key), sep="/")
        return {x: fresh[x] for x in fresh if x not in flat}

    return unflatten_dict(flat | jax.device_get(new_weights()), sep="/")


def _layer_names(is_decoder: bool, shape: T5Shape) -> dict[str, str]:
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
