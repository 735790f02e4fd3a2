"""The report of a study: one HTML page, with no scripts and no external resources."""
