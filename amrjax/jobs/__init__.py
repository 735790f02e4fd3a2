"""Runs a model over a file: in order, resumably, and on several workers if there are any."""
