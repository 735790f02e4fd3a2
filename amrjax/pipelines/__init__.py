"""The ways from inputs to answers, which the commands and the Python functions share.

`Parser`, `Generator`, `Translator` and `Rewriter` are each a `Pipeline`. They ask their models to
search, to score or to align, and import no JAX until they load one.
"""
