"""Vocabularies, and examples as padded arrays, made in the same way for training and search."""
