"""The functions that `ratings` exports, one module per group of commands."""
