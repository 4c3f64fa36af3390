"""A job as bytes. It is compressed, as it may hold a whole pool, of which Dask makes several copies on the way."""

import io
import pickle
from typing import Any

import cloudpickle
import zstandard

from simulate.cluster.job import Job


def packed(job: Job[Any]) -> bytes:
    """The job, with all that it refers to."""
    file = io.BytesIO()
    with zstandard.ZstdCompressor(level=1, threads=-1).stream_writer(file, closefd=False) as stream:
        cloudpickle.dump(job, stream)
    return file.getvalue()


def unpacked(data: Any) -> Job[Any]:
    """The job that `packed` made these bytes of."""
    job: Job[Any] = pickle.load(io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(data)))
    return job
