from datetime import date

import pytest

from forecaster.rain.arrival import last_run_start
from forecaster.rain.days import DAY
from forecaster.store.batches import withdraw_batch
from forecaster.store.warehouse import open_warehouse
from forecaster.verification.backtesting import Backtest, run_backtest
from forecaster.verification.score_tables import comparisons
from tests.guidance import even_run, store_runs
from tests.office import TODAY, Office
from tests.weather import NOW

FIRST, LAST = TODAY - 10 * DAY, TODAY - DAY
GUIDED_DAY = TODAY - 8 * DAY


def backtest(office, span=(FIRST, LAST)):
    with open_warehouse(office.home) as db:
        request = Backtest(*span, ["dwrpm-guided"], delay_days=1)
        return run_backtest(db, office.home, office.config, request, now=NOW)


def store(office, *runs):
    with open_warehouse(office.home) as db:
        return store_runs(db, *runs)


def guided_days(office):
    return office.rows("""
        SELECT DISTINCT model, issue_date FROM forecast_history
        WHERE lead_days = 1 AND guidance_run_at IS NOT NULL ORDER BY ALL
    """)


def test_only_days_with_a_run_are_scored_as_guided(desk):
    store(
        desk,
        even_run("gefs", last_run_start(GUIDED_DAY), [9] * 5),
        even_run("ncum", last_run_start(GUIDED_DAY), [3]),
    )
    evaluation = backtest(desk)
    assert desk.rows("""
        SELECT model, scope, value / 33 FROM backtest_scores
        WHERE level = 'district' AND measure = 'n' AND lead_days = 1
            AND model NOT IN ('zero', 'persistence', 'climatology')
            AND scope IN ('overall', 'days with guidance') ORDER BY ALL
    """) == [
        ("dwrpm-guided", "days with guidance", 3),
        ("dwrpm-guided", "overall", 3),
        ("dwrpm-regional", "days with guidance", 3),
        ("dwrpm-regional", "overall", 10),
        ("gefs", "days with guidance", 3),
        ("gefs", "overall", 3),
        ("ncum", "overall", 1),
    ]
    assert {guide: list(rows) for guide, rows in comparisons(evaluation.scorecards).items()} == {
        "dwrpm-guided": ["dwrpm-guided", "dwrpm-regional", "gefs"],
        "ncum": ["dwrpm-guided", "dwrpm-regional", "gefs", "ncum"],
    }
    assert desk.rows("""
        SELECT model, max(n) FROM rolling_accuracy
        WHERE lead_days = 1 AND window_days = 30 AND model LIKE 'dwrpm%' GROUP BY ALL ORDER BY ALL
    """) == [("dwrpm-guided", 3), ("dwrpm-regional", 10)]


def test_hindcasts_follow_a_run_that_arrives_late_and_is_then_withdrawn(desk):
    desk.run(issue_date=LAST)
    batch_id = store(desk, even_run("ifs", last_run_start(GUIDED_DAY), [9, 9]))
    desk.run(issue_date=LAST)
    days = (GUIDED_DAY, GUIDED_DAY + DAY)
    assert guided_days(desk) == [(model, day) for model in ("dwrpm-guided", "ifs") for day in days]
    with open_warehouse(desk.home) as db:
        withdraw_batch(db, batch_id, now=NOW)
    desk.run(issue_date=LAST)
    assert guided_days(desk) == []


def test_the_daily_run_issues_the_guided_forecast_beside_the_raw_one(desk):
    run_at = last_run_start(TODAY)
    store(desk, even_run("aifs", run_at, [50] * 5))
    desk.run()
    assert desk.rows("""
        SELECT model, is_official, guidance_run_at, count(*), min(forecast_mm) > 25
        FROM forecast_history WHERE kind = 'issued' AND guidance_run_at IS NOT NULL
        GROUP BY 1, 2, 3 ORDER BY ALL
    """) == [
        (model, model != "aifs", run_at.replace(tzinfo=None), 165, True)
        for model in ("aifs", "dwrpm-guided")
    ]


def test_the_shipped_weights_keep_their_skill_in_july_2026(home, cli, real_data):
    cli("import", *real_data.glob("*2026-07.zip"), *real_data.glob("guidance/*2026.nc"))
    cards = backtest(Office(home), (date(2026, 7, 1), date(2026, 7, 30))).scorecards
    with_both = comparisons(cards)["ifs"]
    skill = {model: [each.skill for each in by_lead] for model, by_lead in with_both.items()}
    assert skill["ifs"] == pytest.approx([0.18, -0.65, -1.77, -2.22, -2.11], abs=0.01)
    assert skill["dwrpm-guided"] == pytest.approx([0.51, 0.44, 0.27, 0.21, 0.19], abs=0.015)
    assert not cards[0].hindcasts.in_training
