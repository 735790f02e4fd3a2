"""Downloads a model folder from the Hugging Face Hub."""

import functools
from pathlib import Path

import huggingface_hub

from amrjax.runtime.errors import InputError
from amrjax.runtime.remote import downloading

HUB_PREFIX = "hf://"


@functools.cache
def download_model(address: str, names: tuple[str, ...]) -> Path:
    """Downloads the named files of `hf://OWNER/NAME[@REVISION]`, and returns their local folder.

    If the revision is a whole commit hash and the files are cached, the Hub is not contacted.
    """
    repository, at, revision = address.removeprefix(HUB_PREFIX).rstrip("/").partition("@")
    if repository.count("/") != 1 or (at and not revision):
        form = f"{HUB_PREFIX}OWNER/NAME or {HUB_PREFIX}OWNER/NAME@REVISION"
        raise InputError(address, None, f"a model on the Hub is named {form}")
    download = functools.partial(huggingface_hub.hf_hub_download, repository)
    with downloading(
        address, f"it could not be downloaded as a model folder, with {names[0]} at its top"
    ):
        folder = Path(download(names[0], revision=revision or None)).parent
        for name in names[1:]:  # The folder is named after its commit. All files come from that.
            download(name, revision=folder.name)
    return folder
