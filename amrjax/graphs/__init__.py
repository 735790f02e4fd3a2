"""Graphs, the files that hold them, and their alignment with sentences."""
