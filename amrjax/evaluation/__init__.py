"""Scores, significance, the papers' analyses, and the report."""
