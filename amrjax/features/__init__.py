"""Vocabularies, and examples as arrays, the same way for training and for inference."""
