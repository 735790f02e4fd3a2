"""What amrjax knows of English: tokens, word forms, alignment, and what a sentence has kept."""
