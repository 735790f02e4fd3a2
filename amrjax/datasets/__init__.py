"""TFDS builders and the `tf.data` pipeline: the only code that imports TensorFlow."""

import os

from amrjax.runtime.errors import AmrjaxError

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # It does no arithmetic here.

try:
    import tensorflow as tf
    import tensorflow_datasets as tfds
except ModuleNotFoundError as error:
    raise AmrjaxError(
        f"training and evaluation read data with TensorFlow, and {error.name} is not installed: "
        "pip install tensorflow-cpu tensorflow-datasets"
    ) from None

for _kind in ("GPU", "TPU"):  # Or TensorFlow would take the memory that JAX needs.
    tf.config.set_visible_devices([], _kind)
tfds.disable_progress_bar()
