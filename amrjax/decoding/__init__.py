"""Search over any decoder's cache."""
