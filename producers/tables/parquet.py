"""Parquet files, read in pieces when they are large."""

from collections.abc import Iterator

import polars as pl

from proxygap.producers.tables.source import CHUNK_BYTES, CHUNK_ROWS, ROW, Source
from proxygap.warehouse.errors import InputError

_SMALL_FILE_BYTES = 2 << 20


def chunks(source: Source) -> Iterator[pl.DataFrame]:
    first = 1
    for rows in _pieces(source):
        yield rows.hstack([pl.Series(ROW, range(first, first + rows.height), pl.Int64)])
        first += rows.height


def _pieces(source: Source) -> Iterator[pl.DataFrame]:
    with source.open() as file:
        content = file.read(_SMALL_FILE_BYTES)
    try:
        if len(content) == _SMALL_FILE_BYTES:
            yield from _streamed(source)
        elif content:
            yield pl.read_parquet(content)
    except InputError:
        raise
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{source.path} is not a whole Parquet file: {cause}") from error


def _streamed(source: Source) -> Iterator[pl.DataFrame]:
    # Polars is quicker, but decodes a row group at a time, and one group may be the whole file.
    import pyarrow as pa
    import pyarrow.parquet as pq

    content = pa.BufferReader(source.read_whole()) if source.is_gzipped else source.path
    with pq.ParquetFile(content, pre_buffer=False, buffer_size=1 << 20) as file:
        groups = range(file.num_row_groups)
        size = sum(file.metadata.row_group(group).total_byte_size for group in groups)
        fits = size < 4 * CHUNK_BYTES and file.metadata.num_rows <= 4 * CHUNK_ROWS
        if fits and not source.is_gzipped:
            yield pl.read_parquet(source.path, glob=False, hive_partitioning=False)
            return
        for group in groups:
            # The stated sizes leave out dictionary encoding, so measure some real rows.
            sample = next(file.iter_batches(256, [group]), None)
            if sample:
                rows = min(CHUNK_ROWS, 1 + CHUNK_BYTES * len(sample) // (1 + sample.nbytes))
                yield from map(pl.DataFrame, file.iter_batches(rows, [group]))
