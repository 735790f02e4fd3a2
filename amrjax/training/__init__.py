"""The losses, the training step and the training loop."""
