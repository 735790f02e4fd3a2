"""What a sentence kept of its graph, by its words and by the back-parsing heads."""
