"""Training networks and strategies by self-play, and keeping their weights."""
