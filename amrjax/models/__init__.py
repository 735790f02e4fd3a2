"""Flax modules: the encoders, the decoders, and the network that joins them."""
