"""What a platform is asked for, and what it hands back.

A platform's module has a function `pull(source, state, client)` that yields steps. A step is a list of `Fetched`s,
stored in one transaction together with `state`: a dictionary of JSON values in which `pull` notes how far it has come.
The next run gets that state back, so it resumes, or fetches only what is new.

What grows with each step belongs in the list `state["journal"]`. It may only be appended to, as a step stores just its
new entries.
"""

import dataclasses
from collections.abc import Callable, Generator, Mapping
from typing import Any, NamedTuple

from ingest.batches import Origin
from ingest.web.http import Client, Reply, UnchangedError

State = dict[str, Any]
TOP = {"top": True}  # the details of a pool that holds only the best of a population


@dataclasses.dataclass(frozen=True)
class Source:
    """One thing to keep fresh, such as the games (`what`) of a player (`name`). `pool` overrides the default."""

    platform: str
    what: str
    name: str = ""
    pool: str | None = None
    base_url: str | None = None
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def __str__(self) -> str:
        return " ".join(word for word in (self.platform, self.what, self.name) if word)


class Fetched(NamedTuple):
    """Records for one pool. `details` replace the pool's, and `facts` join its record of how it was gathered."""

    pool: str
    game: str
    origin: Origin
    details: Mapping[str, Any] | None = None
    facts: Mapping[str, Any] | None = None


Steps = Generator[list[Fetched], None, None]
Pull = Callable[[Source, State, Client], Steps]


def if_changed(client: Client, url: str, seen: State, headers: Mapping[str, str] | None = None) -> Reply | None:
    """Fetch an address, or return None if it has not changed since the reply noted in `seen`. Note the new reply."""
    try:
        reply: Reply = client.get(url, {**seen.get("validators", {}), **(headers or {})})
    except UnchangedError:
        return None
    seen["validators"] = reply.validators
    return reply
