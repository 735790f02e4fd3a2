"""The command-line interface, which defines each command's flags and prints its results."""
