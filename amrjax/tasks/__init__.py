"""What differs between generation, translation and parsing."""
