"""The report that compares systems: one HTML page, with no scripts or external resources."""
