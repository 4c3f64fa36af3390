"""The checks of a reading: `columns` before it is tried, and `stored` after. Each returns a doubt, or None."""
