"""Runs a trained model on a user's inputs, for both the commands and the Python API."""
