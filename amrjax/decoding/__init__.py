"""Beam search, and turning examples into sentences with it."""
