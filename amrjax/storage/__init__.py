"""Reads and writes saved models, training runs' folders, and checkpoints."""
