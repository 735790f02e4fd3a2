"""Aligns the nodes of an AMR with the words of its English sentence."""
