"""The DuckDB file: its schema, connections to it, and what is read from and written to it."""
