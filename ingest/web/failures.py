"""Going on after a part of a source fails, such as one month, tournament or player."""

import contextlib
import logging
from collections.abc import Iterator

from ingest.errors import IngestError
from ingest.web.http import GoneError, NotFoundError
from ingest.web.sources import State

log = logging.getLogger(__name__)

IN_A_ROW = 5  # new failures, after which the site itself seems to be at fault
SHOWN = 5


class Failures:
    """The parts that failed in this run. `state["failed"]` keeps those to ask for again, and `state["gone"]` the rest.

    A part that failed in an earlier run does not count towards giving up, so that it can never block those after it.
    """

    def __init__(self, state: State) -> None:
        self.errors: dict[str, IngestError] = {}
        self.earlier: list[str] = state.setdefault("failed", [])
        self.gone: list[str] = state.setdefault("gone", [])
        self._in_a_row = 0

    @contextlib.contextmanager
    def attempt(self, part: str) -> Iterator[None]:
        """Run a block that fetches `part`. If it fails, keep the error for `check` to raise at the end."""
        failed_before = part in self.earlier
        self.earlier[:] = [other for other in self.earlier if other != part]
        try:
            yield
        except GoneError as error:
            self.gone.append(part)
            log.warning("%s It is not asked for again.", error)
        except IngestError as error:
            self.errors[part] = error
            self.earlier.append(part)
            if not failed_before and not isinstance(error, NotFoundError):
                self._in_a_row += 1
        else:
            self._in_a_row = 0

    @property
    def too_many(self) -> bool:
        """Whether to leave the site alone for now."""
        return self._in_a_row >= IN_A_ROW

    def check(self) -> None:
        """Raise if any part failed."""
        if self.errors:
            lines = [f"{part}: {error}" for part, error in list(self.errors.items())[:SHOWN]]
            if len(self.errors) > SHOWN:
                lines.append(f"{len(self.errors) - SHOWN:,} more failed.")
            outcome = "Stopped, as the site keeps failing." if self.too_many else "The rest is stored."
            raise IngestError("\n".join([*lines, f"{outcome} 'ratings ingest' asks for what is missing."]))
