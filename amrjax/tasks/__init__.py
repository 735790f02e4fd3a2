"""The tasks: what a model reads, what it writes, and how that is scored."""
