"""T5's weights, under our names and in our layout."""

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Float, PRNGKeyArray

from amrjax.errors import InputError
from amrjax.features.t5 import T5Pieces, T5Shape
from amrjax.features.vocabulary import Vocabulary
from amrjax.models.network import Network, Params
from amrjax.storage.pretrained import find_checkpoint, weight_files

Weights = Float[np.ndarray, "..."]
_PROJECTIONS = {"query": "q", "key": "k", "value": "v", "output": "o"}


def pretrained_params(network: Network, vocabulary: Vocabulary, key: PRNGKeyArray) -> Params:
    """What T5 lacks starts as in any network, which leaves its logits as they were."""
    name, shape, pieces = network.settings.pretrained, vocabulary.t5, vocabulary.pieces
    assert shape and isinstance(pieces, T5Pieces)
    files = weight_files(find_checkpoint(name))

    def read(theirs: str) -> Weights:
        if (full := f"{theirs}.weight") not in files:
            raise InputError(name, None, f"its weights have no {full}")
        return files[full].get_tensor(full).astype(np.float32)

    def by_piece(theirs: str) -> Weights:
        if len(table := read(theirs)) <= max(pieces.rows):
            raise InputError(name, None, f"{theirs}.weight has fewer rows than there are pieces")
        return table[pieces.rows]

    flat = {"pieces/table": by_piece("shared")}
    if not shape.tied_output:
        flat["decoder/output/kernel"] = by_piece("lm_head").T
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
    def others() -> dict[str, Weights]:
        fresh = flatten_dict(network.initial_params(key), sep="/")
        return {x: fresh[x] for x in fresh if x not in flat}

    return unflatten_dict(flat | jax.device_get(others()), sep="/")


def _layer_names(is_decoder: bool, shape: T5Shape) -> dict[str, str]:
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
