"""The errors that comparisons and reports raise."""


class ColumnError(Exception):
    """A column of a comparison is malformed."""


class OutputError(Exception):
    """A figure or a page cannot be written where it was asked for."""
