"""Turns the failures of the Hugging Face Hub and of cloud buckets into errors that name a cause."""

import contextlib
from collections.abc import Iterator

from huggingface_hub import utils as hub

from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.progress import is_watched

# `epath` reaches a bucket through TensorFlow or `fsspec`. Their errors are named here by their
# modules, so that none of those libraries need be imported, or even installed.
_BUCKET_ERRORS = (
    "tensorflow.python.framework.errors_impl.",
    *("gcsfs.", "google.auth.", "google.api_core.", "botocore."),
)


@contextlib.contextmanager
def downloading(name: str, failure: str) -> Iterator[None]:
    """Shows the progress of a download from the Hub, and raises `InputError` if it fails."""
    if hides_bars := not (is_watched() or hub.are_progress_bars_disabled()):
        hub.disable_progress_bars()
    try:
        yield
    except Exception as error:  # The kinds depend on the Hub's HTTP client.
        reason = " ".join(str(error).split())[:300] or type(error).__name__
        raise InputError(name, None, f"{failure} ({reason})") from None
    finally:
        if hides_bars:
            hub.enable_progress_bars()


@contextlib.contextmanager
def explaining_bucket_errors() -> Iterator[None]:
    """Turns a bucket's refusal, such as a denied permission, into an `AmrjaxError`."""
    try:
        yield
    except Exception as error:
        if not f"{type(error).__module__}.{type(error).__name__}".startswith(_BUCKET_ERRORS):
            raise
        reason = " ".join(str(error).split())[:500]
        raise AmrjaxError(f"storage failed: {type(error).__name__}: {reason}") from None
