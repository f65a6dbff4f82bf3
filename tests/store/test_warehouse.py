import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from forecaster.errors import ForecasterError
from forecaster.store import migrations, warehouse
from forecaster.store.warehouse import MIGRATIONS, open_warehouse
from tests.office import TODAY

COUNT = "SELECT count(*) FROM district_rain"


@pytest.fixture
def next_release(monkeypatch):
    """Pretend that a later release brings one more migration."""

    def add(script):
        released = migrations.sql_files
        monkeypatch.setattr(
            migrations, "sql_files", lambda folder: released(folder) | {"9999": script}
        )

    return add


def format_of(path):
    with duckdb.connect(path, read_only=True) as db:
        return migrations.known_version(db, path, MIGRATIONS)


def reopen(home):
    with open_warehouse(home):
        pass


def test_the_snapshot_is_read_only_and_the_live_file_private(desk):
    assert stat.S_IMODE(desk.home.snapshot.stat().st_mode) == 0o444
    assert stat.S_IMODE(desk.home.state.stat().st_mode) == 0o700


def test_an_unchanged_warehouse_is_not_published_again(desk):
    before = desk.home.snapshot.stat().st_ino
    reopen(desk.home)
    assert desk.home.snapshot.stat().st_ino == before


def test_every_view_and_column_has_a_comment(desk):
    assert len(desk.rows("SHOW TABLES")) >= 10
    assert not desk.rows("""
        SELECT view_name FROM duckdb_views() WHERE NOT internal AND comment IS NULL
        UNION ALL
        SELECT table_name || '.' || column_name FROM duckdb_columns()
        WHERE NOT internal AND schema_name = 'main' AND comment IS NULL
    """)


def test_the_snapshot_opens_in_duckdb_1_4(desk):
    old_client = Path(sys.prefix, "old-duckdb")
    if not old_client.exists():
        pytest.skip("`make test` installs the old client")
    desk.run()
    script = """
import duckdb, sys
from forecaster.store.migrations import sql_files
assert duckdb.__version__.startswith("1.4.")
db = duckdb.connect(sys.argv[1], read_only=True)
for query in sql_files("queries").values():
    db.execute(query).fetchall()
print(sum(len(db.table(view).fetchall()) for (view,) in db.execute("SHOW TABLES").fetchall()))
"""
    seen = subprocess.check_output(
        [sys.executable, "-c", script, desk.home.snapshot],
        env=os.environ | {"PYTHONPATH": str(old_client)},
    )
    assert int(seen) == sum(len(desk.rows(f"FROM {view}")) for (view,) in desk.rows("SHOW TABLES"))


def test_a_migration_backs_up_first_and_keeps_the_data(desk, next_release):
    version, before = format_of(desk.home.database), desk.rows(COUNT)
    next_release("ALTER TABLE internal.findings ADD COLUMN severity INTEGER")
    reopen(desk.home)
    assert desk.rows("SELECT format_version FROM snapshot_info") == [(version + 1,)]
    assert desk.rows(COUNT) == before
    backup = desk.home.state / f"live.format-{version}.backup"
    assert format_of(backup) == version


def test_a_changed_view_needs_no_migration(desk, monkeypatch):
    released = warehouse.sql_files
    new_view = {"9": "CREATE OR REPLACE VIEW districts AS SELECT 'renewed'"}
    monkeypatch.setattr(warehouse, "sql_files", lambda folder: released(folder) | new_view)
    reopen(desk.home)
    assert desk.rows("FROM districts") == [("renewed",)]
    assert not list(desk.home.state.glob("*.backup"))


def test_a_failed_migration_leaves_the_database_as_it_was(desk, next_release):
    before = desk.home.database.read_bytes()
    next_release("DROP TABLE internal.area_figures; SELECT error('half-way')")
    with pytest.raises(duckdb.Error, match="half-way"):
        reopen(desk.home)
    assert desk.home.database.read_bytes() == before


def test_a_newer_releases_database_is_refused_untouched(desk):
    with duckdb.connect(desk.home.database) as db:
        db.execute("INSERT INTO internal.migrations VALUES (999)")
    before = desk.home.database.read_bytes(), desk.home.snapshot.read_bytes()
    with pytest.raises(ForecasterError, match="format 999, from a newer release"):
        desk.run()
    assert (desk.home.database.read_bytes(), desk.home.snapshot.read_bytes()) == before


def test_a_lost_database_does_not_overwrite_the_snapshot(desk):
    shutil.rmtree(desk.home.state)
    with pytest.raises(ForecasterError, match=r"live\.duckdb.*missing.*forecaster restore"):
        reopen(desk.home)
    assert desk.rows(COUNT) == [(21 * 33,)]


def test_only_the_outermost_block_publishes(desk):
    with open_warehouse(desk.home):
        desk.store_weather(TODAY, TODAY)
        assert desk.rows(COUNT) == [(21 * 33,)]
    assert desk.rows(COUNT) == [(22 * 33,)]
