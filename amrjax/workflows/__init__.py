"""What the commands do, as functions that return values and print nothing."""
