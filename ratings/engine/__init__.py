"""The commands that play games, and the storing of what engine play measures."""
