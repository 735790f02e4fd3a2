"""Downloads a model folder from the Hugging Face Hub."""

import contextlib
import functools
from pathlib import Path

from amrjax.runtime.errors import InputError
from amrjax.runtime.remote import downloading

HUB_PREFIX = "hf://"


@functools.cache
def download_model(address: str, names: tuple[str, ...], optional: tuple[str, ...]) -> Path:
    """Downloads the named files of the model `hf://OWNER/NAME`, and returns their local folder."""
    import huggingface_hub
    from huggingface_hub.errors import EntryNotFoundError

    repository = address.removeprefix(HUB_PREFIX).rstrip("/")
    if repository.count("/") != 1:
        raise InputError(address, None, f"a model on the Hub is named {HUB_PREFIX}OWNER/NAME")
    with downloading(
        address, f"it could not be downloaded as a model folder, with {names[0]} at its top"
    ):
        folder = Path(huggingface_hub.hf_hub_download(repository, names[0])).parent
        # The folder is named after its commit. All files come from that one.
        for name in names[1:]:
            huggingface_hub.hf_hub_download(repository, name, revision=folder.name)
        for name in optional:
            with contextlib.suppress(EntryNotFoundError):
                huggingface_hub.hf_hub_download(repository, name, revision=folder.name)
    return folder
