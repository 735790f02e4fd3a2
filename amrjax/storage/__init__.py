"""Model folders, work folders and checkpoints."""
