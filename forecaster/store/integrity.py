"""Finding out whether a closed database file is whole. Each check raises DamagedError if not."""

from itertools import islice
from pathlib import Path

import duckdb

from forecaster.store.connection import DamagedError, connect, log_of
from forecaster.store.seals import (
    BLOCK_BYTES,
    Seal,
    intact_seal,
    put_seal,
    read_pieces,
    seal_for,
)

# A block begins with its checksum: the seed, and each later word times the multiplier, combined
# by exclusive or. That belongs to the storage format, which connection.SETTINGS pins.
CHECKSUM_SEED = 5381
CHECKSUM_MULTIPLIER = 0xBF58476D1CE4E5B9


def verify(path: Path, *, every_byte: bool = False) -> Seal | None:
    """Check a file by its seal or, if it has none, by its rows. One with a log gets no seal."""
    if seal := intact_seal(path, every_byte=every_byte):
        return seal
    read_every_row(path)
    return None if log_of(path).exists() else put_seal(path, seal_for(path))


def read_back(path: Path) -> None:
    """Check a file that DuckDB has just written, some 30 times as fast as by its rows.

    A block that fails its checksum may be an unused one, so then the rows decide.
    """
    if not blocks_match_checksums(path):
        read_every_row(path)


def blocks_match_checksums(path: Path) -> bool:
    import numpy as np

    for block in islice(read_pieces(path), 1, None):
        if len(block) < BLOCK_BYTES:
            return False
        words = np.frombuffer(block, "<u8")
        combined = np.bitwise_xor.reduce(words[1:] * np.uint64(CHECKSUM_MULTIPLIER))
        if int(combined) ^ CHECKSUM_SEED != int(words[0]):
            return False
    return True


def read_every_row(path: Path) -> None:
    """A file that is damaged or cut short may open well enough."""
    try:
        with connect(path, read_only=True) as db:
            tables = db.execute("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
            for schema, table in tables:
                db.execute(f'SELECT sum(hash(whole)) FROM "{schema}"."{table}" AS whole').fetchall()
    except (duckdb.InternalError, duckdb.SerializationException, duckdb.DataError) as error:
        raise DamagedError(path, str(error).partition("\n")[0]) from error
