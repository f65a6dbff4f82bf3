"""Damage to any of a desk's databases, at any offset, spreads nowhere and stops no forecast."""

import os
import random
import shutil
import signal

import pytest

from forecaster.daily.recovery import restore_backup
from forecaster.daily.upgrading import make_ready
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.rain.days import DAY
from forecaster.store import ledger, seals
from forecaster.store.connection import DamagedError, connect, log_of
from forecaster.store.copies import dated_backups
from forecaster.store.notices import untold_notices
from forecaster.store.warehouse import job_lock, open_warehouse
from tests.damage import FILLINGS, contents, damage, decay, offsets_in
from tests.office import TODAY, Office, at
from tests.servers import serve_mail

YESTERDAY, TOMORROW = TODAY - DAY, TODAY + DAY
ISSUED = "SELECT DISTINCT issue_date FROM forecast_history WHERE kind = 'issued' ORDER BY 1"


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    """A home that has issued and mailed on two days."""
    office = Office(Home(tmp_path_factory.mktemp("worked")))
    with serve_mail() as relay:
        office.configure(relay.settings())
        office.store_weather(TODAY - 21 * DAY, TODAY)
        for day in (YESTERDAY, TODAY):
            office.run(at(day))
    return office.home


@pytest.fixture
def office(worked, home, relay):
    shutil.copytree(worked.root, home.root)
    office = Office(home)
    office.configure(relay.settings())
    return office


def told(relay):
    return " ".join(" ".join(each.get_content().split()) for each in relay.to("desk@example.org"))


def mend(home, day=TODAY):
    with job_lock(home):
        return make_ready(home, now=at(day))


def test_a_run_restores_the_snapshot_issues_and_tells_the_operator(office, relay):
    home, before = office.home, office.forecasts("kind = 'issued'")
    damaged = damage(home.database, 300_000)
    output = " ".join(office.run(at(TOMORROW)).notices)
    assert office.forecasts(f"kind = 'issued' AND issue_date <= '{TODAY}'") == before
    assert office.rows(ISSUED) == [(YESTERDAY,), (TODAY,), (TOMORROW,)]
    assert len(relay.to("kota@example.org")) == 1
    assert (home.damaged / "live-1.duckdb").read_bytes() == damaged
    for account in (output, told(relay)):
        assert "live-1.duckdb" in account
        assert "Nothing was lost" in account
    assert office.run(at(TOMORROW, "11:00")).notices == []


def test_damage_anywhere_in_a_sealed_file_is_found(office):
    path, whole = office.home.database, office.home.database.read_bytes()
    for offset in offsets_in(path, 60):
        path.write_bytes(whole)
        seals.put_seal(path, seals.seal_for(path))
        if damage(path, offset, random.Random(offset).choice(FILLINGS)) != whole:
            with pytest.raises(DamagedError), open_warehouse(office.home):
                pass
    assert office.home.snapshot.read_bytes() == whole


def test_after_a_crash_damage_is_found_unless_it_touches_no_row(office):
    home, whole, rows = (
        office.home,
        office.home.database.read_bytes(),
        contents(office.home.snapshot),
    )
    accounts = []
    for offset in offsets_in(home.database, 8):
        home.database.write_bytes(whole)
        seals.break_seal(home.database)
        damage(home.database, offset)
        accounts.append(mend(home))
        assert contents(home.snapshot) == rows
    assert "may be lost" in accounts[0]


def test_damage_while_the_database_is_open_is_not_published(office):
    home, before = office.home, office.home.snapshot.read_bytes()
    with pytest.raises(DamagedError, match=r"live\.duckdb"), open_warehouse(home) as db:
        db.execute("INSERT INTO internal.findings VALUES (1, 'rule', 'detail'); CHECKPOINT")
        (block,) = db.execute(
            "SELECT max(block_id) FROM pragma_storage_info('internal.field_readings')"
        ).fetchone()
        damage(home.database, seals.HEADER_BYTES + block * seals.BLOCK_BYTES)
    assert home.snapshot.read_bytes() == before
    assert "restored from" in mend(home)


def test_decay_that_leaves_no_mark_on_the_file_is_found_by_the_days_first_run(office):
    decay(office.home.database, 300_000)
    assert mend(office.home) is None
    assert "Nothing was lost" in mend(office.home, TOMORROW)


@pytest.mark.parametrize("size_bytes", [0, 5000, 600_000, None])
def test_a_database_that_is_cut_short_or_gone_is_restored(office, size_bytes):
    home, rows = office.home, contents(office.home.snapshot)
    home.database.unlink() if size_bytes is None else os.truncate(home.database, size_bytes)
    assert "Nothing was lost" in mend(home)
    assert contents(home.database) == rows


def test_a_damaged_log_is_set_aside_with_its_database(office):
    home = office.home
    with connect(home.database) as db:
        db.execute("PRAGMA disable_checkpoint_on_shutdown")
        for _ in range(3):
            db.execute("INSERT INTO internal.findings SELECT 1, 'rule', 'text' FROM range(900)")
    damage(log_of(home.database), 4096)
    assert "restored from" in mend(home)
    assert (home.damaged / "live-1.duckdb.wal").exists()


def test_with_the_newest_copies_damaged_an_older_one_serves_and_the_loss_is_named(office, relay):
    home = office.home
    (home.inbox / "imported" / str(TODAY)).mkdir(parents=True)
    for path in (home.database, home.snapshot, dated_backups(home)[0]):
        damage(path, 300_000)
    office.run(at(clock="15:00"))
    for words in (
        f"restored from {home.backups}/history-{YESTERDAY}.duckdb",
        f"stored after {YESTERDAY} 10:00 IST may be lost",
        f"inbox/imported/, under {TODAY}",
        f"lost forecasts issued on {TODAY}",
        f"history.duckdb and history-{TODAY}.duckdb",
    ):
        assert words in told(relay)
    assert office.rows(ISSUED) == [(YESTERDAY,), (TODAY,)]
    assert (home.reports / str(TODAY) / "revision-1" / "kota.pdf").exists()
    assert dated_backups(home)[0].read_bytes() == home.snapshot.read_bytes()


def test_with_no_good_copy_nothing_is_deleted_and_only_a_run_starts_afresh(office):
    home = office.home
    damaged = [damage(path, 0) for path in (home.database, home.snapshot, *dated_backups(home))]
    assert "forecaster restore" in office.call("sql", "FROM districts", status=1)
    assert "STARTS AFRESH" in mend(home)
    assert sorted(path.read_bytes() for path in home.damaged.iterdir()) == sorted(damaged)


def test_a_kill_in_mid_recovery_is_finished_by_the_next_run(office, relay):
    damage(office.home.database, 300_000)
    office.call("run", kill="after:shutil.move", status=-signal.SIGKILL)
    assert "was restored from" in office.call("run", status=3)
    assert office.rows(ISSUED) == [(YESTERDAY,), (TODAY,)]
    assert "live-1.duckdb" in told(relay)


def test_a_damaged_snapshot_is_never_read_and_is_published_again(office, relay):
    home, whole = office.home, office.home.snapshot.read_bytes()
    for offset in offsets_in(home.snapshot, 5):
        damage(home.snapshot, offset)
        with pytest.raises(DamagedError):
            office.rows(ISSUED)
        assert mend(home) is None
        assert home.snapshot.read_bytes() == home.database.read_bytes() == whole
    assert len(untold_notices(home)) == 5
    office.run()
    assert "was published again" in told(relay)


def test_a_damaged_seal_condemns_nothing(office):
    for seal in office.home.root.glob("*/.*.seal"):
        seal.write_text(seal.read_text().replace('"blocks_crc": ', '"blocks_crc": 1'))
    assert office.run(at(clock="11:00")).notices == []


def test_a_database_in_use_elsewhere_is_not_taken_for_a_damaged_one(office):
    seals.break_seal(office.home.database)
    with connect(office.home.database), office.start("run", "--no-mail") as run:
        assert "close any program that has it open" in run.communicate()[0]
    assert not office.home.damaged.exists()


def test_a_damaged_ledger_gives_way_to_its_spare_and_no_mail_goes_twice(office, relay):
    damage(office.home.ledger, 20_000)
    with office.start("status") as status:
        assert "Forecast:" in status.communicate()[0]
    office.run(at(clock="11:00"))
    assert [each["To"] for each in relay.received] == ["desk@example.org"]
    assert "ledger-1.duckdb" in told(relay)


def test_a_damaged_ledger_with_no_spare_costs_one_duplicate(office, relay):
    for path in (office.home.ledger, office.home.state / "ledger.spare"):
        damage(path, 20_000)
    for clock in ("11:00", "11:30"):
        office.run(at(clock=clock))
    assert len(relay.to("kota@example.org")) == 1
    assert "An empty one" in told(relay)


@pytest.mark.parametrize("is_sealed", [True, False])
def test_the_ledger_takes_entries_whatever_was_damaged(office, is_sealed):
    home, whole = office.home, office.home.ledger.read_bytes()
    for offset in offsets_in(home.ledger, 10):
        home.ledger.write_bytes(whole)
        seals.put_seal(home.ledger, seals.seal_for(home.ledger))
        if not is_sealed:
            seals.break_seal(home.ledger)
        damage(home.ledger, offset)
        ledger.record_answers(home, ["grid"], TODAY)
        assert ledger.read_answers(home) == {"grid": TODAY}
        assert ledger.last_run(home).issue_date in (YESTERDAY, TODAY)
    assert len(untold_notices(home)) >= (10 if is_sealed else 3)


def test_restore_takes_a_named_backup_and_keeps_what_it_displaces(office):
    home, before = office.home, office.home.database.read_bytes()
    assert "left alone" in office.call("restore")
    damage(home.ledger, 0)
    output = office.call("restore", dated_backups(home)[1])
    assert f"lost forecasts issued on {TODAY}" in output
    assert office.rows(ISSUED) == [(YESTERDAY,)]
    assert [path.read_bytes() for path in home.state.glob("before-restore-*")] == [before]


@pytest.mark.parametrize("share", [0, 0.001, 0.3, 0.7])
def test_a_backup_that_is_cut_short_replaces_nothing(office, tmp_path, share):
    before = office.home.database.read_bytes()
    (tmp_path / "cut.csv").write_bytes(before[: int(share * len(before))])
    with pytest.raises(ForecasterError, match=r"cut\.csv is not a whole copy"):
        restore_backup(office.home, tmp_path / "cut.csv", now=at())
    assert office.home.database.read_bytes() == before
