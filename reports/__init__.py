"""Measures become comparisons, tables, figures and the HTML report."""
