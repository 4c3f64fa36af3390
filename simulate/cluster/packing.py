"""A job as bytes. It is compressed, as it may hold a whole pool, of which Dask makes several copies on the way."""

import pickle
from typing import Any

import cloudpickle
import pyarrow as pa

from simulate.cluster.job import Job


def packed(job: Job[Any]) -> bytes:
    """The job, with all that it refers to."""
    file = pa.BufferOutputStream()
    with pa.CompressedOutputStream(file, "zstd") as stream:
        cloudpickle.dump(job, stream)
    return bytes(file.getvalue())


def unpacked(data: Any) -> Job[Any]:
    """The job that `packed` made these bytes of."""
    job: Job[Any] = pickle.load(pa.CompressedInputStream(pa.BufferReader(data), "zstd"))
    return job
