"""Reads a model folder's settings and vocabulary, and its `manifest.json`.

The manifest gives the folder's format version and the checksums of the vocabulary's files.
"""

import hashlib
import json
import os
from dataclasses import dataclass

import numpy as np
import pydantic
from etils import epath

from amrjax.backbones.base import Backbone
from amrjax.backbones.registry import backbone_of, stored_backbone_kind
from amrjax.config.extensions import find_extension
from amrjax.config.model import GRAPH_ENCODERS
from amrjax.config.settings import Settings
from amrjax.features.featuriser import Featuriser
from amrjax.features.spec import FeatureSpec
from amrjax.features.vocabulary import VOCABULARY_FILES, Vocabulary
from amrjax.runtime.cache import content_key, file_hash
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.files import write_atomically
from amrjax.storage.catalogue import BUILT_IN_PREFIX, find_built_in, with_pinned_backbone
from amrjax.storage.config_file import CONFIG, read_config
from amrjax.storage.hub import HUB_PREFIX, download_model

FORMAT = 4
MANIFEST = "manifest.json"
MODEL = "model"
WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class ModelInfo:
    """A model's settings and vocabulary, without its weights."""

    settings: Settings
    vocabulary: Vocabulary

    @property
    def featuriser(self) -> Featuriser:
        """The featuriser that makes this model's inputs."""
        return Featuriser(FeatureSpec.of(self.settings), self.vocabulary)

    @property
    def backbone(self) -> Backbone:
        """What the model started from."""
        return backbone_of(self.vocabulary)

    @property
    def relative_size(self) -> int:
        """Roughly how many times as much arithmetic the model takes as T5-small, and at least 1."""
        width, layers = self.backbone.width_and_layers(self.settings.model)
        return max(round(width**2 * layers / (512**2 * 6)), 1)

    def pretrained_weights(self) -> dict[str, np.ndarray]:
        """Returns the backbone's own weights, which are downloaded if need be."""
        return self.backbone.pretrained_weights(with_pinned_backbone(self.settings.model))


class _Version(pydantic.BaseModel):
    format: int


class _Manifest(_Version):
    sha256: dict[str, str]


def is_address(given: epath.PathLike) -> bool:
    """Returns whether a model is a built-in one or is on the Hub, and so is not given by a path."""
    return os.fspath(given).startswith((BUILT_IN_PREFIX, HUB_PREFIX))


def find_model(given: epath.PathLike) -> epath.Path:
    """Returns the folder that holds a saved model.

    `given` is that folder, the work folder of the run that trained the model, `hf://OWNER/NAME`,
    or the address of a built-in model.
    """
    if os.fspath(given).startswith(BUILT_IN_PREFIX):
        given = find_built_in(os.fspath(given))
    if os.fspath(given).startswith(HUB_PREFIX):
        required = (MANIFEST, CONFIG, WEIGHTS, *VOCABULARY_FILES)
        given = download_model(os.fspath(given), required)
    path = epath.Path(given).expanduser()
    for folder in (path / MODEL, path):
        if (folder / MANIFEST).exists():
            return folder
    if not path.is_dir():
        raise InputError(str(path), None, "no such folder")
    cause = f"there is no {MANIFEST} in it or in its {MODEL}/, so it holds no model"
    raise InputError(str(path), None, f"{cause}; a run saves one at its first evaluation")


def read_model_info(path: epath.PathLike) -> ModelInfo:
    """Reads a saved model's settings and vocabulary. It needs no JAX, so it is quick."""
    folder = find_model(path)
    vocabulary = read_vocabulary(folder)  # This comes first, because it checks the folder's format.
    settings = read_config(folder)
    if (encoder := settings.model.graph_encoder) not in GRAPH_ENCODERS:
        try:
            find_extension("encoder", encoder)
        except AmrjaxError as error:
            raise InputError(str(folder / CONFIG), None, str(error)) from None
    return ModelInfo(settings, vocabulary)


def model_key(path: str) -> str:
    """Returns a hash of a local model's weights and settings, under which to cache its outputs."""
    return content_key([file_hash(str(find_model(path) / name)) for name in (WEIGHTS, CONFIG)])


def write_vocabulary(folder: epath.Path, vocabulary: Vocabulary) -> None:
    """Writes the vocabulary's files, and then their checksums in `manifest.json`.

    The manifest is written last, so that a folder with a manifest is complete.
    """
    for name, content in vocabulary.to_files().items():
        write_atomically(folder / name, content)
    manifest = {"format": FORMAT, "sha256": _checksums(vocabulary)}
    write_atomically(folder / MANIFEST, (json.dumps(manifest, indent=2) + "\n").encode())


def read_vocabulary(folder: epath.Path) -> Vocabulary:
    """Reads a saved vocabulary, checking each file against its checksum in `manifest.json`."""
    expected, files = _read_manifest(folder).sha256, {}
    for name in VOCABULARY_FILES:
        path = folder / name
        if not path.exists():
            raise InputError(str(path), None, "this part of the model's vocabulary is missing")
        files[name] = path.read_bytes()
        if hashlib.sha256(files[name]).hexdigest() != expected.get(name):
            cause = "this is not the vocabulary that the model was trained with"
            raise InputError(str(path), None, f"{cause}: it is another model's, or damaged")
    return Vocabulary.from_files(files, stored_backbone_kind(files["vocabulary.json"]))


def fingerprint(vocabulary: Vocabulary) -> str:
    """Returns a hash that identifies a vocabulary."""
    return content_key(_checksums(vocabulary))


def stored_fingerprint(folder: epath.Path) -> str:
    """Returns the `fingerprint` of the vocabulary in a folder, from its manifest."""
    return content_key(_read_manifest(folder).sha256)


def _checksums(vocabulary: Vocabulary) -> dict[str, str]:
    return {name: hashlib.sha256(x).hexdigest() for name, x in vocabulary.to_files().items()}


def _read_manifest(folder: epath.Path) -> _Manifest:
    path = folder / MANIFEST
    try:
        content = path.read_bytes()
        if (version := _Version.model_validate_json(content).format) > FORMAT:
            cause = f"format {version} is newer than this amrjax, which reads up to format {FORMAT}"
            raise InputError(str(path), None, f"{cause}: upgrade amrjax")
        return _Manifest.model_validate_json(content)
    except (OSError, pydantic.ValidationError):
        raise InputError(str(path), None, "the manifest is missing or damaged") from None
