"""The graph, and all that needs only graphs: paths, linearising, edits, Smatch and drawing."""
