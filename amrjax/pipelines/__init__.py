"""The ways from inputs to answers, which the commands and the Python functions share.

`Parser`, `Generator`, `Translator` and `Rewriter` are each a `Pipeline`. They ask their models to
search, to score or to align, and import no JAX until they load one.

An input passes through these methods in turn:

1. `read` makes an example of it, or an error.
2. `run` checks all the inputs, and gives them to `answer` in chunks.
3. `answer` preprocesses a chunk. `answer_preprocessed` has `featurise` make each one's arrays.
4. `search`, which each pipeline has its own of, asks the model for hypotheses and ranks them.
"""
