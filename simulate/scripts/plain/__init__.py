"""What a script is given, as ordinary Python: the table, piles of cards and grids."""
