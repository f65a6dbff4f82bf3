from datetime import UTC, date, datetime

import numpy as np

from forecaster.geography.atlas import shipped_atlas
from forecaster.rain.days import DAY
from forecaster.store.batches import changed_span, newest_batch, withdraw_batch
from forecaster.store.guidance import read_runs
from forecaster.store.held_runs import newest_runs
from forecaster.store.warehouse import open_warehouse
from tests.guidance import even_run, store_runs
from tests.weather import NOW

RUN_AT = datetime(2026, 7, 16, 18, tzinfo=UTC)


def test_a_run_comes_back_as_it_was_stored_and_alters_no_reading(home):
    run = even_run("ifs", RUN_AT, [1.5, np.nan, 0], version="161")
    with open_warehouse(home) as db:
        store_runs(db, run, even_run("ifs", RUN_AT + DAY, [2]))
        (read,) = read_runs(db, RUN_AT, RUN_AT)
        assert changed_span(db, after_batch=0) is None
        assert newest_runs(db)["ifs"].run_at == RUN_AT + DAY
        assert newest_runs(db, until=RUN_AT)["ifs"].last_date == date(2026, 7, 20)
        rows = db.execute(
            "SELECT area_set, list(rain_mm ORDER BY target_date) FROM guidance "
            "WHERE area = 'Kota' AND run_at = '2026-07-16 18:00' GROUP BY ALL"
        ).fetchall()
        areas = db.execute("SELECT count(DISTINCT (area_set, area)) FROM guidance").fetchone()
    assert (read.run_at, read.first_date, read.version) == (RUN_AT, date(2026, 7, 18), "161")
    np.testing.assert_array_equal(read.rain_mm, run.rain_mm)
    assert sorted(rows) == [
        (of, [1.5, None, 0]) for of in ("districts-33", "districts-41", "divisions")
    ]
    assert areas == (len(shipped_atlas()),)


def test_a_replaced_run_stands_again_when_its_successor_is_withdrawn(home):
    with open_warehouse(home) as db:
        first = store_runs(db, even_run("ifs", RUN_AT, [1]))
        second = store_runs(db, even_run("ifs", RUN_AT, [2]))
        withdraw_batch(db, second, now=NOW)
        states = [first - 1, first, second, newest_batch(db)]
        seen = [
            [run.rain_mm[0, 0] for run in read_runs(db, RUN_AT, RUN_AT, as_of=at)] for at in states
        ]
        assert seen == [[], [1], [2], [1]]
        assert db.execute("SELECT DISTINCT rain_mm FROM guidance").fetchall() == [(1,)]
