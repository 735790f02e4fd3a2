"""Losses, the optimiser step and the loop."""
