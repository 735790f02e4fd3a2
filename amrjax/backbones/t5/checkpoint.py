"""Finds a T5 checkpoint in Hugging Face's format, and reads its config and its tokeniser."""

import functools
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import huggingface_hub
import pydantic
import safetensors

from amrjax.backbones.t5.tokeniser import T5Pieces
from amrjax.backbones.t5.tokenizer_json import to_sentencepiece
from amrjax.runtime.errors import InputError
from amrjax.runtime.remote import downloading

log = logging.getLogger(__name__)
_CONFIG, _PIECES, _WEIGHTS = "config.json", "spiece.model", "model*.safetensors"
_TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class T5Shape:
    """The sizes and options of a T5 checkpoint.

    With `scaled_output`, logits are divided by the square root of the width, as in the first T5.
    """

    width: int
    heads: int
    head_width: int
    feed_forward: int
    layers: int
    decoder_layers: int
    activation: Literal["relu", "gated-gelu"]
    tied_output: bool
    scaled_output: bool
    buckets: int
    max_distance: int
    epsilon: float


class _Config(pydantic.BaseModel):
    """The keys of Hugging Face's `config.json` that we read, with `T5Config`'s defaults."""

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
    """Returns the folder of a T5 checkpoint, given its path or its `NAME[@REVISION]` on the Hub.

    The Hub is contacted only if the checkpoint is neither a folder nor whole in the Hub's cache.
    """
    if not (folder := Path(name)).is_dir():
        with downloading(name, "model.pretrained is no folder, nor could it be downloaded"):
            folder = _from_the_hub(*name.partition("@")[::2])
    if missing := _missing_files(folder):
        listed = " and ".join(missing).replace(_PIECES, f"{_PIECES} or {_TOKENIZER}")
        raise InputError(name, None, f"a T5 checkpoint needs {listed}")
    return folder


def _from_the_hub(repository: str, revision: str) -> Path:
    place = {"repo_id": repository, "revision": revision or "main"}
    cached = huggingface_hub.try_to_load_from_cache(filename=_CONFIG, **place)
    if isinstance(cached, str) and not _missing_files(Path(cached).parent):
        return Path(cached).parent
    download = functools.partial(huggingface_hub.snapshot_download, **place)
    files = [_CONFIG, _PIECES, _WEIGHTS]
    planned = huggingface_hub.snapshot_download(
        repository, revision=place["revision"], allow_patterns=files, dry_run=True
    )
    size = sum(x.file_size or 0 for x in planned if x.will_download)
    log.warning("Downloading %s (%.0f MB) into Hugging Face's cache", repository, size / 1e6)
    folder = Path(download(allow_patterns=files))
    return folder if (folder / _PIECES).exists() else Path(download(allow_patterns=[_TOKENIZER]))


def _missing_files(folder: Path) -> list[str]:
    needed = [_CONFIG, _TOKENIZER if (folder / _TOKENIZER).exists() else _PIECES, _WEIGHTS]
    for total in {path.stem.rpartition("-")[2] for path in folder.glob("model-*-of-*.safetensors")}:
        needed += [f"model-{n + 1:05}-of-{total}.safetensors" for n in range(int(total))]
    return [file for file in needed if not any(folder.glob(file))]


def read_pieces(name: str) -> T5Pieces:
    """Reads a checkpoint's SentencePiece model, or makes one from its `tokenizer.json`."""
    if not (path := find_checkpoint(name) / _PIECES).exists():
        return T5Pieces(to_sentencepiece(path.with_name(_TOKENIZER)))
    try:
        return T5Pieces(path.read_bytes())
    except RuntimeError:
        raise InputError(str(path), None, "this is no SentencePiece model") from None


def read_shape(name: str) -> T5Shape:
    """Reads a checkpoint's sizes from its `config.json`."""
    folder = find_checkpoint(name)
    try:
        config = _Config.model_validate_json((folder / _CONFIG).read_text("utf-8-sig"))
    except pydantic.ValidationError as error:
        faults = "; ".join(" ".join([*map(str, x["loc"]), x["msg"]]) for x in error.errors()[:3])
        raise InputError(str(folder / _CONFIG), None, f"this is not T5's: {faults}") from None
    scaled = (
        config.tie_word_embeddings
        if config.scale_decoder_outputs is None
        else config.scale_decoder_outputs
    )
    return T5Shape(
        width=config.d_model,
        heads=config.num_heads,
        head_width=config.d_kv,
        feed_forward=config.d_ff,
        layers=config.num_layers,
        decoder_layers=config.num_decoder_layers or config.num_layers,
        activation=config.feed_forward_proj,
        tied_output=scaled or "lm_head.weight" not in weight_files(folder),
        scaled_output=scaled,
        buckets=config.relative_attention_num_buckets,
        max_distance=config.relative_attention_max_distance,
        epsilon=config.layer_norm_epsilon,
    )


def weight_files(folder: Path) -> dict[str, safetensors.safe_open]:
    """Opens a checkpoint's safetensors files, and returns the file that holds each array."""
    files: dict[str, safetensors.safe_open] = {}
    for path in sorted(folder.glob(_WEIGHTS)):
        try:
            file = safetensors.safe_open(path, "numpy")
        except (OSError, safetensors.SafetensorError) as error:
            raise InputError(str(path), None, f"the weights are damaged ({error})") from None
        files |= dict.fromkeys(file.keys(), file)
    return files
