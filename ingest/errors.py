"""The errors that readers raise."""


class IngestError(Exception):
    """A source cannot be read. The message names the cause, the place and the next step."""


class Unrecognised(IngestError):
    """A file holds nothing that looks like results. Within a folder or an archive it is passed over."""
