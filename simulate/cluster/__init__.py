"""Running a job on a Dask cluster. Dask is imported only once a scheduler is named.

A `job` is work that is split into numbered items. `dispatch` sends it out in batches over a `connection`, and `worker`
runs them. `packing` and `portable` give jobs, games and agents a form in which they can travel.
"""

import importlib
import re
from collections.abc import Generator
from typing import TypeVar

from simulate.cluster.job import Job
from simulate.errors import SpecError

T = TypeVar("T")

_ADDRESS = re.compile(r"(?:tcp://|tls://)?(?:\[[0-9a-fA-F:.]+\]|[\w.-]+):(?P<port>[0-9]{1,5})")


def reach(address: str) -> None:
    """Raise a ClusterError unless a scheduler answers at `address`."""
    _check_usable(address)
    from simulate.cluster import connection

    connection.reach(address)


def batches(address: str, job: Job[T], first: int, total: int) -> Generator[T, None, None]:
    """Yield the job's results for the items from `first` up to `total`, in order. Closing this cancels the rest."""
    _check_usable(address)
    from simulate.cluster import dispatch

    yield from dispatch.batches(address, job, first, total)


def _check_usable(address: str) -> None:
    """Raise a SpecError unless the address is well formed and Dask is installed."""
    match = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if match is None or not 0 < int(match["port"]) < 2**16:
        raise SpecError(f"--scheduler must be an address such as tcp://host:8786, not {address!r}.")
    try:
        importlib.import_module("distributed")
    except ImportError:
        raise SpecError("--scheduler needs Dask. Install it with: pip install 'chance-skill[cluster]'") from None
