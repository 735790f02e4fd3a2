"""Vocabularies, and examples as padded arrays, the same for training and inference."""
