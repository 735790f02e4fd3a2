"""One reader for each file format, and the limits on what is read."""
