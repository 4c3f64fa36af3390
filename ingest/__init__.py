"""Files and platforms become Arrow batches of matches or ratings."""
