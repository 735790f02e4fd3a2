"""The model folder and checkpoints."""
