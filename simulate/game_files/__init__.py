"""A designer's own game, from one Python file."""
