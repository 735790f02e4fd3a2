"""The papers' human evaluations: a blinded sheet for raters, and its tally."""
