"""Everything that is particular to T5 and Flan-T5 (Raffel et al. 2020)."""
