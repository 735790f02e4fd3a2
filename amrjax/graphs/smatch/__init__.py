"""Smatch (Cai and Knight, 2013): the F1 of two graphs' triples, under the best map of variables."""
