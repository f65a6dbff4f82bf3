import pytest

from forecaster.store import integrity, seals
from forecaster.store.connection import DamagedError, connect
from tests.damage import PAGE_BYTES, damage


@pytest.fixture
def dry_days(tmp_path):
    """A database whose one table is a long run of zeros, stored as they are."""
    path = tmp_path / "dry.duckdb"
    with connect(path) as db:
        db.execute("SET force_compression = 'uncompressed'")
        db.execute("CREATE TABLE rain AS SELECT range // 20000 AS mm FROM range(30000); CHECKPOINT")
        query = "SELECT block_id FROM pragma_storage_info('rain') WHERE segment_type = 'BIGINT'"
        (block,) = db.execute(query).fetchone()
    return path, seals.HEADER_BYTES + block * seals.BLOCK_BYTES + PAGE_BYTES


def test_our_block_checksum_is_duckdbs(dry_days):
    path, offset = dry_days
    assert integrity.blocks_match_checksums(path)
    damage(path, offset)
    assert not integrity.blocks_match_checksums(path)
    with pytest.raises(DamagedError, match="Corrupt database file"):
        integrity.read_back(path)


def test_a_seal_finds_what_duckdbs_checksums_miss(dry_days):
    path, offset = dry_days
    integrity.verify(path)
    damage(path, offset, b"\xff" * PAGE_BYTES)
    with connect(path, read_only=True) as db:
        assert db.execute("FROM rain").fetchall().count((-1,)) == 512
    with pytest.raises(DamagedError, match="changed since it was last closed"):
        integrity.verify(path)


def test_a_change_made_through_duckdb_is_not_damage(dry_days):
    path, _ = dry_days
    before = integrity.verify(path)
    with connect(path) as db:
        db.execute("INSERT INTO rain VALUES (3)")
    assert integrity.verify(path).contents != before.contents
