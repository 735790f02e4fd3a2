"""One HTML page about a study. It has no script, and loads nothing."""
