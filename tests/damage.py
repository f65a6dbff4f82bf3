"""Damaging files as disks do."""

import random

from forecaster.store import seals
from forecaster.store.connection import connect

PAGE_BYTES = 4096
NOISE = random.Random(0).randbytes(PAGE_BYTES)
FILLINGS = [NOISE, bytes(PAGE_BYTES), b"\xff" * PAGE_BYTES]


def damage(path, offset, filling=NOISE):
    """Overwrite 4 kB in place, and return what the file then holds."""
    path.chmod(0o644)
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(filling)
    return path.read_bytes()


def decay(path, offset):
    """Damage that no write accounts for, so the file's times are still those on its seal."""
    seal = seals.read_seal(path)
    damage(path, offset)
    seals.put_seal(path, seal)


def offsets_in(path, count):
    """Each header, and pages drawn from all over the file."""
    pages = range(seals.HEADER_BYTES, path.stat().st_size, PAGE_BYTES)
    stride = len(pages) // (count - 3)
    draw = random.Random(0)
    spread = [pages[step * stride + draw.randrange(stride)] for step in range(count - 3)]
    return [0, PAGE_BYTES, 2 * PAGE_BYTES, *spread]


def contents(path):
    """A digest of every table's rows."""
    with connect(path, read_only=True) as db:
        tables = db.execute("SELECT table_name FROM duckdb_tables()").fetchall()
        return {
            table: db.execute(f"SELECT sum(hash(whole)) FROM internal.{table} AS whole").fetchone()
            for (table,) in tables
        }
