"""A stored vocabulary, with `manifest.json`: the folder's format version and its checksums."""

import hashlib
import json

import pydantic
from etils import epath

from amrjax.cache import content_key
from amrjax.errors import InputError
from amrjax.features.featuriser import Featuriser
from amrjax.features.vocabulary import FILES, Vocabulary
from amrjax.files import write_atomically
from amrjax.storage.config_file import read_config

FORMAT = 2
MANIFEST = "manifest.json"
MODEL = "model"


class _Version(pydantic.BaseModel):
    format: int


class _Manifest(_Version):
    sha256: dict[str, str]


def find_model(given: epath.PathLike) -> epath.Path:
    """The model folder that is `given`, or that it holds."""
    path = epath.Path(given).expanduser()
    for folder in (path / MODEL, path):
        if (folder / MANIFEST).exists():
            return folder
    if not path.is_dir():
        raise InputError(str(path), None, "no such folder")
    cause = f"there is no {MANIFEST} in it or in its {MODEL}/, so it holds no model"
    raise InputError(str(path), None, f"{cause}; a run saves one at its first evaluation")


def read_featuriser(path: epath.PathLike) -> Featuriser:
    """All of a model but its weights, which needs no JAX."""
    folder = find_model(path)
    vocabulary = read_vocabulary(folder)  # First, since it checks the folder's format.
    return Featuriser(read_config(folder), vocabulary)


def write_vocabulary(folder: epath.Path, vocabulary: Vocabulary) -> None:
    """The manifest goes last: a folder that has one is complete."""
    for name, content in vocabulary.to_files().items():
        write_atomically(folder / name, content)
    manifest = {"format": FORMAT, "sha256": _checksums(vocabulary)}
    write_atomically(folder / MANIFEST, (json.dumps(manifest, indent=2) + "\n").encode())


def read_vocabulary(folder: epath.Path) -> Vocabulary:
    expected, files = _read_manifest(folder).sha256, {}
    for name in FILES:
        path = folder / name
        if not path.exists():
            raise InputError(str(path), None, "this part of the model's vocabulary is missing")
        files[name] = path.read_bytes()
        if hashlib.sha256(files[name]).hexdigest() != expected.get(name):
            cause = "this is not the vocabulary that the model was trained with"
            raise InputError(str(path), None, f"{cause}: it is another model's, or damaged")
    return Vocabulary.from_files(files)


def fingerprint(vocabulary: Vocabulary) -> str:
    """What `stored_fingerprint` gives once the vocabulary is written."""
    return content_key(_checksums(vocabulary))


def stored_fingerprint(folder: epath.Path) -> str:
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
