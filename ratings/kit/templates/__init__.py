"""The games that `ratings new-game` starts from."""
