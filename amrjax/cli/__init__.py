"""The commands' flags and printing. Each imports its workflow when run, so `--help` is quick."""
