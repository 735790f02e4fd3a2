"""From a user's inputs to a model's results, for the commands and the Python API alike."""
