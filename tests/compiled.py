"""The two programs of inference under `jax.jit`, for tests that call them on one batch."""

import jax

from amrjax.decoding import forced, search

force_decode = jax.jit(forced.force_decode, static_argnames="network")
search_batch = jax.jit(search.search_batch, static_argnames=("network", "length", "rows", "slots"))
