"""The command-line interface, which defines each command's flags and prints its results.

A command imports the code that does its work only when it runs, so that `--help` is quick.
"""
