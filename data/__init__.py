"""Published tables and game names, as CSV with their sources."""
