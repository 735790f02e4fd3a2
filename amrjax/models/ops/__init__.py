"""Array operations that are tuned by hand for speed."""
