"""Exact answers: the values of open games, and the equilibria of games with hidden information."""
