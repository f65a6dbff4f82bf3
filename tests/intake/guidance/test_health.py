from datetime import timedelta

from forecaster.config import Sources
from forecaster.intake.guidance.health import guidance_health, has_fresh_guidance
from forecaster.rain.arrival import last_run_start
from forecaster.rain.days import DAY
from forecaster.rain.guidance import credits_for
from forecaster.store.warehouse import open_warehouse
from tests.guidance import even_run, store_runs
from tests.office import TODAY


def run(model, hours_old, version=""):
    run_at = last_run_start(TODAY) - timedelta(hours=hours_old)
    return even_run(model, run_at, [1] * 5, version=version)


def test_each_models_age_is_judged_against_the_mornings_last_run(home):
    with open_warehouse(home) as db:
        stale = store_runs(db, run("aifs", 48), run("ncum", 54), run("wrf", 24 * 31))
        assert not has_fresh_guidance(db, today=TODAY)
        store_runs(db, run("ifs", 6))
        assert has_fresh_guidance(db, today=TODAY)
        assert [each.sentence for each in guidance_health(db, Sources(), today=TODAY)] == [
            "ECMWF IFS is fresh: its newest run is of 2026-07-31 12 UTC.",
            "ECMWF AIFS is late: its newest run is of 2026-07-29 18 UTC.",
            "NOAA GEFS has brought no run yet.",
            "NCUM is too old to use: its newest run is of 2026-07-29 12 UTC.",
        ]
        assert guidance_health(db, Sources(), today=TODAY, as_of=stale)[0].run_at is None


def test_an_upgrade_is_news_for_a_month_and_an_unmarked_run_is_none(home):
    with open_warehouse(home) as db:
        store_runs(db, run("ifs", 48, "158"), run("ifs", 24), run("ifs", 0, "161"))
        store_runs(db, run("aifs", 24, "5"), run("aifs", 0))
        soon, later = (guidance_health(db, Sources(), today=TODAY + n * DAY) for n in (30, 31))
    assert [bool(each.upgrade) for each in (*soon, *later)] == [True] + [False] * 5
    assert "from version 158 to 161 with its run of 2026-07-31 18 UTC" in soon[0].sentence


def test_each_maker_is_credited_once_and_only_for_its_own_models():
    shorts = [credit.short for credit in credits_for(["gefs", "aifs", "ifs-mean"], year=2026)]
    assert shorts == ["Data: © 2026 ECMWF, CC BY 4.0", "Data: NOAA"]
    assert credits_for(["imd-gfs", "ncum"], year=2026) == []
