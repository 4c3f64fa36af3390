"""Turning a job into bytes and back. They are compressed, as a job may hold a whole pool, which Dask copies often."""

import pickle
from typing import Any

import cloudpickle
import pyarrow as pa

from simulate.cluster.job import Job


def pack_job(job: Job[Any]) -> bytes:
    """Pickle and compress a job, with all that it refers to."""
    file = pa.BufferOutputStream()
    with pa.CompressedOutputStream(file, "zstd") as stream:
        cloudpickle.dump(job, stream)
    return bytes(file.getvalue())


def unpack_job(data: Any) -> Job[Any]:
    """Return the job whose bytes `pack_job` made."""
    job: Job[Any] = pickle.load(pa.CompressedInputStream(pa.BufferReader(data), "zstd"))
    return job
