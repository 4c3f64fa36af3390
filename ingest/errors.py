"""What a reader raises."""


class IngestError(Exception):
    """A source cannot be read. The message names the cause, the place and the next step."""
