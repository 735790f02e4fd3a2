"""The graph and example types, and plain functions on graphs and sentences."""
