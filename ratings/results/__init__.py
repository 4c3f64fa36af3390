"""Ratings and measures from the match results in a pool."""
