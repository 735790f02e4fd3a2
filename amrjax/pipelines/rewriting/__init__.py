"""Rewriting sentences by editing their graphs."""
