"""Beam search, its constraints, and forced decoding."""
