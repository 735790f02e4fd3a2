"""What the commands do, as functions that return values and print nothing.

The modules that need JAX or TensorFlow are loaded at their first use, as in `workflows.train`.
"""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from amrjax.workflows import average, demo, evaluate, export, prepare, study, sweep, train

__all__ = ["average", "demo", "evaluate", "export", "prepare", "study", "sweep", "train"]
__getattr__, _, _ = lazy_loader.attach(__name__, __all__)
