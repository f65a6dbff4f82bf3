"""A seal is a small file beside a closed database that records its checksum while it is whole.

DuckDB's own checksums are not enough. It checks a block only when a query reads it, and it
combines words by exclusive or, so it misses one repeated pattern written over another, such as
dry days overwritten by 0xFF.
"""

import errno
import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from forecaster.store.connection import DamagedError, log_of

# A DuckDB file is three headers, one of which every checkpoint rewrites, and then its blocks.
HEADER_BYTES = 3 * 4096
BLOCK_BYTES = 256 * 1024


@dataclass(frozen=True)
class Seal:
    header_crc: int
    blocks_crc: int
    stamp: str = ""
    """The file's size and times. While they stay the same, nothing has written to it."""
    format: str = ""
    """Its format digest, if it was up to date. That saves opening it to find out."""

    @property
    def contents(self) -> tuple[int, int]:
        return self.header_crc, self.blocks_crc

    def is_on_untouched(self, path: Path) -> bool:
        return self.stamp == _stamp(path) and not log_of(path).exists()


def seal_for(path: Path) -> Seal:
    """Read every byte of a file."""
    pieces = read_pieces(path)
    header_crc, blocks_crc = zlib.crc32(next(pieces)), 0
    for block in pieces:
        blocks_crc = zlib.crc32(block, blocks_crc)
    return Seal(header_crc, blocks_crc)


def read_pieces(path: Path) -> Iterator[bytes]:
    """The headers, then each block. Closing the file drops this process's DuckDB locks on it."""
    try:
        with path.open("rb", buffering=0) as file:
            yield file.read(HEADER_BYTES)
            yield from iter(lambda: file.read(BLOCK_BYTES), b"")
    except OSError as error:
        if error.errno == errno.EIO:
            raise DamagedError(path, "the disk cannot read it") from error
        raise


def intact_seal(path: Path, *, every_byte: bool = False) -> Seal | None:
    """The seal of a file that is as it was sealed; None if it has no seal that applies.

    An untouched file is taken on trust, unless `every_byte` asks to look for decay on the disk.
    """
    seal = read_seal(path)
    if seal is None or not path.exists() or log_of(path).exists():
        return None
    if seal.is_on_untouched(path) and not every_byte:
        return seal
    found = seal_for(path)
    if found.contents == seal.contents:
        return put_seal(path, seal)
    if found.header_crc == seal.header_crc:
        raise DamagedError(path, "it has changed since it was last closed")
    # Another program may have written to it through DuckDB, as an earlier release would.
    return None


def read_seal(path: Path) -> Seal | None:
    try:
        fields = json.loads(_seal_path(path).read_bytes())
        # The seal has a checksum of its own, so damage to it is not blamed on the database.
        return Seal(**fields["seal"]) if fields["crc"] == _crc_of(fields["seal"]) else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def put_seal(path: Path, seal: Seal) -> Seal:
    """A seal that cannot be written, or is lost in a power cut, only makes the next check slow."""
    seal = replace(seal, stamp=_stamp(path))
    if seal != read_seal(path):
        with suppress(OSError):
            fields = asdict(seal)
            _seal_path(path).write_text(json.dumps({"seal": fields, "crc": _crc_of(fields)}))
    return seal


def break_seal(path: Path) -> None:
    """Do this before writing to the database, so that a crash is not taken for damage."""
    _seal_path(path).unlink(missing_ok=True)


def _seal_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.seal")


def _crc_of(fields: object) -> int:
    return zlib.crc32(json.dumps(fields).encode())


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
