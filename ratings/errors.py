"""The errors of the Python API. The command line prints their message and exits with 1 or 2."""

import logging

from reports.text import printable

PACKAGES = ("ingest", "ratings", "reports", "simulate")  # also the names of the product's top-level loggers


class RatingsError(Exception):
    """The base of every error that `ratings` raises on purpose."""

    def __str__(self) -> str:
        return printable(super().__str__())


class DataError(RatingsError):
    """Bad data, a failed source or an unusable database. The command line exits with status 1."""


class UsageError(RatingsError):
    """An unknown name or an argument that does not fit. The command line exits with status 2."""


def _make_printable(record: logging.LogRecord) -> bool:
    """Escape the control characters in one of our log messages, which may quote a name from an untrusted file."""
    package = record.name.partition(".")[0]
    if package in PACKAGES:
        record.msg = printable(record.getMessage())
        record.args = None
    return True


# The handler of last resort prints our warnings in a program that has not set up logging.
if logging.lastResort:
    logging.lastResort.addFilter(_make_printable)
