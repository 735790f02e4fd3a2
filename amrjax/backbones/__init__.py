"""Backbones, which are what a model starts from: random weights, or a pretrained T5."""
