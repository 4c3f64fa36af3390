"""Spreads of skill, and the verdicts that set them against 50%-chess."""
