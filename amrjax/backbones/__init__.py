"""What a model is built on: nothing, or a pretrained T5."""
