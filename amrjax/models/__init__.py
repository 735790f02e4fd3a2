"""Flax modules: one or two encoders, and a decoder that attends to their outputs."""
