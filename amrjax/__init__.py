"""Between meaning graphs and text. The names in `__init__.pyi` are the whole public Python API."""

import lazy_loader

from amrjax.runtime import forking as _forking
from amrjax.runtime.version import VERSION as __version__  # noqa: F401

# Each name is imported at its first use, so that `import amrjax` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_forking.watch_for_forks()
