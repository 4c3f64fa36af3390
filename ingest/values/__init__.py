"""Parsers for single fields as people write them: dates, numbers, results and names."""
