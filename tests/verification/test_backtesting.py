from datetime import date

import duckdb
import pytest

from forecaster.errors import ForecasterError
from forecaster.rain.days import DAY
from forecaster.report.documents.daily import read_report
from forecaster.store.warehouse import open_snapshot, open_warehouse
from forecaster.verification import backtesting
from forecaster.verification.backtesting import Backtest, run_backtest
from tests.office import TODAY, Office
from tests.weather import NOW

FIRST, LAST = TODAY - 15 * DAY, TODAY - DAY


def backtest(office, *models, span=(FIRST, LAST), delay_days=1, **options):
    with open_warehouse(office.home) as db:
        request = Backtest(*span, models, delay_days, **options)
        return run_backtest(db, office.home, office.config, request, now=NOW)


def test_the_scores_are_those_of_the_stored_hindcasts(desk):
    backtest(desk)
    stored = desk.rows("""
        SELECT model, lead_days, value FROM backtest_scores
        WHERE level = 'district' AND scope = 'overall' AND measure = 'rmse_mm' ORDER BY ALL
    """)
    recomputed = desk.rows("""
        SELECT model, lead_days, sqrt(avg((forecast_mm - observed_mm) ** 2))
        FROM forecast_history WHERE model <> 'dwrpm-guided' GROUP BY ALL ORDER BY ALL
    """)
    assert len(stored) == 25
    assert stored == [(*key, pytest.approx(rmse_mm, abs=1e-4)) for *key, rmse_mm in recomputed]
    assert desk.rows(
        "SELECT min(target_date), max(target_date), count(*) FROM forecast_history"
    ) == [(FIRST, LAST, 15 * 33 * 30)]


def test_a_repeat_replaces_its_own_hindcasts_and_nothing_else(desk, monkeypatch):
    desk.run()
    issued = desk.forecasts("kind = 'issued'")
    backtest(desk, delay_days=0)
    before = desk.forecasts()
    monkeypatch.setattr(backtesting, "CHUNK_DAYS", 7)
    backtest(desk, "dwrpm", delay_days=0)
    assert desk.forecasts() == before

    desk.store_weather(FIRST, LAST, seed=1)
    backtest(desk, delay_days=0)
    assert len(desk.forecasts()) == len(before)
    assert desk.forecasts() != before
    assert desk.forecasts("kind = 'issued'") == issued


def test_a_backtest_makes_the_forecasts_that_the_daily_run_would(desk):
    desk.run(issue_date=TODAY - 8 * DAY)
    on_the_day = f"issue_date = '{TODAY - 8 * DAY}'"
    by_run = desk.forecasts(on_the_day)
    backtest(desk)
    assert desk.forecasts(on_the_day) == by_run


def test_hindcasts_from_hidden_readings_are_scored_but_not_stored(desk):
    hidden = backtest(desk, is_state_only=True).scorecards[0].overall
    assert desk.forecasts() == []
    assert hidden != backtest(desk).scorecards[0].overall


def test_a_span_with_no_readings_is_refused(desk):
    with pytest.raises(ForecasterError, match="no district readings"):
        backtest(desk, span=(date(2001, 1, 1), date(2001, 2, 1)))


def test_the_command_prints_scores_and_writes_the_evaluation(desk):
    output = desk.call("backtest", "--from", str(FIRST), "--to", str(LAST), "--model", "dwrpm")
    assert all(
        word in output for word in ("Monsoon", "Sirohi", "ETS", "Reliability", "persistence")
    )
    assert sorted(path.suffix for path in desk.home.reports.glob("backtests/*/*")) == [
        ".csv",
        ".html",
        ".pdf",
    ]
    assert f"backtests/{FIRST}_{LAST}" in (desk.home.reports / "index.html").read_text("utf-8")
    (scores,) = desk.home.reports.glob("backtests/*/scores.csv")
    stored = desk.rows("FROM backtest_scores ORDER BY ALL")
    columns = ", ".join(name for name, *_ in desk.rows("DESCRIBE backtest_scores"))
    with duckdb.connect() as db:
        assert db.sql(f"SELECT {columns} FROM '{scores}' ORDER BY ALL").fetchall() == stored


def test_every_set_is_scored_on_its_own_areas(desk):
    backtest(desk, "persistence")
    stored = desk.rows("""
        SELECT if(level = 'district', 'districts-33', level), value FROM backtest_scores
        WHERE scope = 'overall' AND measure = 'mae_mm' AND model = 'persistence' AND lead_days = 3
        ORDER BY ALL
    """)
    recomputed = desk.rows("""
        SELECT area_set, avg(abs(forecast_mm - observed_mm)) FROM area_forecasts
        WHERE model = 'persistence' AND lead_days = 3 GROUP BY ALL ORDER BY ALL
    """)
    assert len(stored) == 4
    assert stored == [(area_set, pytest.approx(mm, abs=1e-4)) for area_set, mm in recomputed]


def test_a_backtest_of_one_model_does_not_shrink_a_reports_accuracy_windows(desk):
    backtest(desk, "dwrpm-regional")
    issue = desk.run(issue_date=LAST).issue
    with open_snapshot(desk.home) as db:
        (scores,) = read_report(db, desk.config, issue).accuracy.scores
    assert [window.days for window in scores.windows] == [7, 18, 18]


def test_the_shipped_models_keep_their_skill_on_the_test_years(home, cli, real_data):
    cli("import", *(real_data / "imd_1deg").glob("*201[4-7].nc"))
    evaluation = backtest(Office(home), span=(date(2015, 1, 1), date(2017, 12, 31)))
    overall = {
        (card.hindcasts.model, card.hindcasts.lead_days): card.overall
        for card in evaluation.scorecards
    }
    assert overall["climatology", 1].errors.rmse_mm == pytest.approx(7.0, abs=0.02)
    assert overall["zero", 1].errors.mae_mm == pytest.approx(1.74, abs=0.01)
    assert overall["dwrpm", 1].skill == pytest.approx(0.015, abs=0.003)
    assert overall["dwrpm-regional", 1].skill == pytest.approx(0.117, abs=0.003)
