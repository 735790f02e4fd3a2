"""Checks a sentence against its graph, by string matching and with the back-parsing heads."""
