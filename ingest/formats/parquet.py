"""Parquet files."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet

from ingest.io.streams import damaged
from ingest.tables.as_text import typed_grid
from ingest.tables.grid import CHUNK_ROWS, Grid


def read_parquet(file: IO[bytes], name: str) -> Grid:
    """Read the table in a Parquet file."""

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            parquet = pyarrow.parquet.ParquetFile(file)
            yield pa.RecordBatch.from_pylist([], schema=parquet.schema_arrow)
            for batch in parquet.iter_batches(CHUNK_ROWS, use_threads=False):
                batch.validate(full=True)
                yield batch
        except (pa.ArrowException, OSError, ValueError) as error:
            raise damaged(name, error) from error

    return typed_grid(name, batches())
