"""Turns what an earlier release stored into today's form, as it is read.

No other module knows that there were earlier releases. `tests/released/` has runs of each format.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from amrjax.runtime.cache import content_key

# Each key that an earlier format lacks, with the value that does what that release did.
_ADDED_KEYS: dict[str, dict[str, Any]] = {
    "data": {"repeats": "", "graph_column": "", "sentence_column": "", "join_bpe": True},
    "model": {
        "task": "auto",
        "pretrained": "",
        "adapter_rank": 0,
        "layout": "text",
        "target": "spelled",
        "copy": False,
    }
    | {"graph_relations": True, "feedback": "paper", "coverage": False, "decoder_relations": False},
    "loss": {"alignment_weight": 0.3},
    "batch": {"length_multiple": 1},
    "optimiser": {"freeze_pieces": False},
    "train": {"epochs": 0.0, "deterministic": False},
    "search": {"stopping": "heuristic", "no_repeat": 0, "require_names": False, "rerank": False}
    | {"negation_penalty": 0.0, "frame_penalty": 3.0, "int8": False, "min_padded_length": 16},
}


def upgrade_config(values: Any) -> Any:
    """Returns the content of a stored `config.json` with the keys that its release lacked."""
    if not isinstance(values, dict):
        return values  # Validation says what is wrong with it.
    sections = (name for name in _ADDED_KEYS if isinstance(values.get(name), dict))
    return values | {name: _ADDED_KEYS[name] | values[name] for name in sections}


def checksum_of_older_weights(arrays: Mapping[str, np.ndarray], checksum: str) -> str | None:
    """Stands in for the checksum that the weights of formats 1 and 2 lack.

    It is the arrays' own `checksum`, unless some of them are not finite, which shows damage.
    """
    return checksum if all(np.isfinite(x).all() for x in arrays.values()) else None


def older_split_key(split: Mapping[str, Any]) -> str:
    """Returns the hash under which formats 1 to 3 recorded a split, given `Split.description`."""
    dataset = split["dataset"]
    options = [value for name, value in dataset["options"].items() if name != "layouts"]
    options += [layout for layout in dataset["options"].get("layouts", ()) if layout[0] != "amr"]
    if dataset["builder"].startswith("ldc"):
        options = [False]
    dataset_key = content_key(dataset["builder"], "1.0.0", dataset["files"], options)
    return content_key(dataset_key, split["name"], split["positions"], split["inside"])
