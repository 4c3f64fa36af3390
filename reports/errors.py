"""What a comparison raises."""


class ColumnError(Exception):
    """A column of a comparison is malformed, or fits several rows of one game."""
