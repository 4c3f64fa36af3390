"""Readers that turn files and platforms into Arrow batches of matches or ratings."""
